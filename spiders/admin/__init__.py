"""The admin's pages for spiders and their runs. Moderators watch; administrators also operate."""

from spiders.admin import runs, spiders

__all__ = ["runs", "spiders"]
