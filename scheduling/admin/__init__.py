"""The scheduler's pages in the admin."""

from scheduling.admin import jobs, readings, runs

__all__ = ["jobs", "readings", "runs"]
