"""One reading, from page to result."""

from collections.abc import Mapping
from typing import Any

from extraction.model import Model, ModelSettings
from extraction.page import Page
from extraction.result import Result


def extract(
    page: Page,
    prompt: str,
    *,
    schema: Mapping[str, Any] | None = None,
    recipe: Mapping[str, Any] | None = None,
    model: ModelSettings | Model | None = None,
    locale: str | None = None,
) -> Result:
    """Read what `prompt` asks for. Raises only `SchemaError`; trouble with page or model is in the result."""
    raise NotImplementedError


def compress(
    page: Page,
    prompt: str,
    *,
    schema: Mapping[str, Any] | None = None,
    max_chars: int = 1200,
    locale: str | None = None,
) -> str:
    """The text that the model would read."""
    raise NotImplementedError
