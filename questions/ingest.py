"""The one way into the bank: validate each item, then store a batch in one transaction."""

import reprlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple
from uuid import UUID

from django.utils import timezone

from questions import revisions, storage
from questions.models import Status
from questions.validation import Draft, InvalidItem, Option, hash_of, validate

BATCH_SIZE = 5000
SAMPLES_PER_REASON = 5

_QUESTION_COLUMNS = (
    *("id", "text_hash", "text", "type", "category", "source_url", "correct_value", "unit"),
    *("tolerance_percent", "status", "scraped_at", "last_seen_at", "run_id"),
)
_OPTION_COLUMNS = ("id", "question_id", "text", "is_correct", "position")
_STORED = (
    "q.id, q.status, q.text, q.type, q.category, q.source_url, q.correct_value, q.unit, q.tolerance_percent"
)


class Rejection(NamedTuple):
    position: int  # Among the items of one call, from 0.
    reason: str
    message: str
    sample: str  # The start of the item's text; safe to store and to print.


@dataclass
class Counts:
    """What became of some items. Each is counted once: found = inserted + duplicate + changed + rejected."""

    inserted: int = 0
    duplicate: int = 0
    changed: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    # Every rejection of a batch; in a sum of batches, the first few for each reason.
    rejections: list[Rejection] = field(default_factory=list)

    @property
    def rejected(self) -> int:
        return self.reasons.total()

    @property
    def found(self) -> int:
        return self.inserted + self.duplicate + self.changed + self.rejected

    def add(self, other: "Counts") -> None:
        self.inserted += other.inserted
        self.duplicate += other.duplicate
        self.changed += other.changed
        self.reasons += other.reasons
        kept = Counter(rejection.reason for rejection in self.rejections)
        for rejection in other.rejections:
            kept[rejection.reason] += 1
            if kept[rejection.reason] <= SAMPLES_PER_REASON:
                self.rejections.append(rejection)


def ingest(
    items: Iterable[Mapping[str, Any] | InvalidItem],
    *,
    run_id: UUID | None = None,
    on_batch: Callable[[Counts], object] | None = None,
) -> Counts:
    """Store mappings with QuestionItem's fields as PENDING_REVIEW questions, and count what became of them.

    A bad item is counted and skipped; a caller that could not even read one passes the `InvalidItem`.
    `on_batch` gets each batch's counts inside that batch's transaction: what it writes commits with
    the questions, and if it raises, the batch is not stored.
    """
    total = Counts()
    numbered = enumerate(items)
    while batch := list(islice(numbered, BATCH_SIZE)):
        counts = Counts()
        with storage.writing():
            _store(batch, run_id, counts)
            if on_batch:
                on_batch(counts)
        total.add(counts)
    return total


def _store(batch: list[tuple[int, Any]], run_id: UUID | None, counts: Counts) -> None:
    """Items are validated as their rows are sent, so that Python and the server work at the same time."""
    now = timezone.now()
    hashes = [hash_of(item) for _, item in batch]
    known = _find(set(filter(None, hashes)))
    new: dict[str, revisions.Stored] = {}
    repeats: list[tuple[revisions.Stored, Draft]] = []

    def arrivals() -> Iterator[tuple[str, str, Draft]]:
        for (position, item), digest, pk in zip(batch, hashes, storage.random_ids(len(batch)), strict=True):
            if not (draft := _accept(item, position, counts)):
                continue
            if question := known.get(digest) or new.get(digest):
                repeats.append((question, draft))
            else:
                new[digest] = revisions.Stored(pk, False, draft)
                yield pk, digest, draft

    storage.insert("questions", _QUESTION_COLUMNS, _question_rows(arrivals(), len(batch), run_id, now))
    storage.insert("question_options", _OPTION_COLUMNS, _option_rows(new.values()))
    seen = list({question.id for question, _ in repeats} - {question.id for question in new.values()})
    storage.for_keys("UPDATE questions SET last_seen_at = %s WHERE id {ids}", seen, storage.timestamp(now))
    counts.inserted = len(new)
    counts.changed = revisions.propose(repeats, run_id)
    counts.duplicate = len(repeats) - counts.changed


def _accept(item: Mapping[str, Any] | InvalidItem, position: int, counts: Counts) -> Draft | None:
    try:
        if isinstance(item, InvalidItem):
            raise item
        return validate(item)
    except InvalidItem as fault:
        counts.reasons[fault.reason] += 1
        counts.rejections.append(Rejection(position, fault.reason, str(fault), _sample(item)))
        return None


def _find(wanted: set[str]) -> dict[str, revisions.Stored]:
    """The stored questions that have, or once had, these hashes."""
    hashes = sorted(wanted)  # In the index's order, which the server then need not work out.
    rows = storage.for_keys(
        f"SELECT text_hash, {_STORED} FROM questions q WHERE text_hash {{hashes}}", hashes
    )
    current = {row[0] for row in rows}
    rows += storage.for_keys(
        f"SELECT f.text_hash, {_STORED} FROM question_former_texts f"
        " JOIN questions q ON q.id = f.question_id WHERE f.text_hash {hashes}",
        [digest for digest in hashes if digest not in current],
    )
    options = defaultdict(list)
    for question_id, text, is_correct in storage.for_keys(
        "SELECT question_id, text, is_correct FROM question_options WHERE question_id {ids}",
        list({_hex(row[1]) for row in rows if row[4] == "BINARY"}),
    ):
        options[question_id].append(Option(text, bool(is_correct)))
    return {
        digest: revisions.Stored(
            _hex(pk), status == Status.REJECTED, Draft._make([*fields, tuple(options[pk])])
        )
        for digest, pk, status, *fields in rows
    }


def _question_rows(
    arrivals: Iterable[tuple[str, str, Draft]], most: int, run_id: UUID | None, now: datetime
) -> Iterator[tuple[Any, ...]]:
    run, pending = run_id.hex if run_id else None, Status.PENDING_REVIEW.value
    # A microsecond apart, so that the review queue keeps the source's order.
    start, tick = now.astimezone(UTC).replace(tzinfo=None), timedelta(microseconds=1)
    last_seen = storage.timestamp(now + tick * most)
    for place, (pk, digest, draft) in enumerate(arrivals):
        yield (pk, digest, *draft[:-1], pending, str(start + tick * place), last_seen, run)


def _option_rows(questions: Iterable[revisions.Stored]) -> Iterator[tuple[Any, ...]]:
    binary = sorted((question for question in questions if question.draft.options), key=attrgetter("id"))
    ids = iter(storage.random_ids(sum(len(question.draft.options) for question in binary)))
    for pk, _, draft in binary:
        for position, (text, is_correct) in enumerate(draft.options):
            yield next(ids), pk, text, is_correct, position


def _hex(pk: UUID | str) -> str:
    return pk if isinstance(pk, str) else pk.hex


def _sample(item: object) -> str:
    text = item.get("text") if isinstance(item, Mapping) else None
    if not isinstance(text, str) or not text.strip():
        text = "" if isinstance(item, InvalidItem) else reprlib.repr(item)
    return "".join(character if character.isprintable() else " " for character in text[:120])
