"""The bank in the admin: `lists` to browse, `review` for the keyboard, `transfer` for files."""

from questions.admin import lists

__all__ = ["lists"]
