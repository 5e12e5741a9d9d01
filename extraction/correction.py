"""An operator's answer to an unsure reading."""

from collections.abc import Mapping
from dataclasses import dataclass

from extraction.page import Page
from extraction.result import Result


class CorrectionError(ValueError):
    """A choice names no field, or no value that is on the page. The message says which."""


@dataclass(frozen=True)
class Choice:
    """A field's right value: the `place` of an alternative, or `typed` text. With neither, it is null."""

    place: str | None = None
    typed: str | None = None


def correct(page: Page, result: Result, choices: Mapping[str, Choice]) -> Result:
    """An `ok` result and its recipe. A field with no choice keeps its value, so no choices confirms all."""
    raise NotImplementedError
