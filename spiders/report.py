"""What a crawl hands over for storing, twice a second or when a batch is full. It is plain JSON."""

from typing import Any, TypedDict

BATCH_SIZE = 5000  # No more than ingest stores in one transaction.


class Report(TypedDict):
    items: list[dict[str, Any]]  # New since the last report, in QuestionItem's fields.
    refused: list[tuple[str, str]]  # New items that could not even travel: reason and message.
    # The rest is the crawl so far.
    pages: int
    reasons: dict[str, int]  # Its errors other than rejected items.
    samples: list[tuple[str, str, str]]  # Reason, message and URL.
    log: str | None  # None if it has not changed.
