"""Teaching as an operator would, and a stand-in for the reader."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any
from unittest import mock

import extraction
from extraction import Choice, ModelSettings, Page, Result, Status
from extraction.candidates.coerce import same
from extraction.chosen import FieldDecision, FirstReading
from extraction.result import dumps
from extraction.schema import Unit

NO_MODEL = ModelSettings("none")


def typed(value: Any) -> Choice:
    return Choice(typed=value if value is None or isinstance(value, str) else dumps(value))


def teach(
    page: Page,
    prompt: str,
    schema: Mapping[str, Any],
    values: Mapping[str, Any],
    model: ModelSettings | None = None,
) -> Result:
    """Type in each value that a first reading by `model` misses; with none, all. Raises `CorrectionError`."""
    first = Result(Status.UNSURE, prompt=prompt, schema=dict(schema))
    read = extraction.extract(page, prompt, schema=schema, model=model) if model else first
    # A reader that found nothing may be the stand-in, which does not know what a field counts in.
    if any(value is not None for value in read.data.values()):
        first = read
    missed = {
        n: value for n, value in values.items() if first.data.get(n) is None or not same(first.data[n], value)
    }
    if first.status == Status.OK and all(
        first.data.get(name) is value is None for name, value in missed.items()
    ):
        return first
    return extraction.correct(page, first, {name: typed(value) for name, value in missed.items()})


@contextlib.contextmanager
def without_reader() -> Iterator[None]:
    """A reader that finds nothing and is unsure, so that only recipes can publish."""

    def read(document: object, prompt: str, fields: Any, open_model: object) -> FirstReading:
        units = {field: (Unit(),) * max(1, len(field.columns)) for field in fields}
        return FirstReading(
            {field: FieldDecision(None, 0, "no reader", units=units[field]) for field in fields}
        )

    with mock.patch("extraction.reading.read", read):
        yield
