"""When a stored question comes in again with another answer, propose that answer to the moderators."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from questions import storage
from questions.answers import fingerprint, same_answer
from questions.models import Revision
from questions.validation import Draft


class Stored(NamedTuple):
    id: str  # In hexadecimal.
    rejected: bool
    draft: Draft


def propose(repeats: Sequence[tuple[Stored, Draft]], run_id: UUID | None) -> int:
    """Bring each question's one pending revision in line with its source. Gives the number of new proposals.

    Call it inside `storage.writing()`.
    """
    repeats = [(question, draft) for question, draft in repeats if not question.rejected]
    pending: dict[str, str] = {}
    dismissed: set[tuple[str, str]] = set()
    for pk, state, mark in storage.for_keys(
        "SELECT question_id, state, fingerprint FROM question_revisions"
        " WHERE state IN ('PENDING', 'DISMISSED') AND question_id {ids}",
        [question.id for question, _ in repeats],
    ):
        key = UUID(str(pk)).hex
        if state == Revision.State.PENDING:
            pending[key] = mark
        else:
            dismissed.add((key, mark))

    proposed = 0
    outdated: set[str] = set()
    fresh: dict[str, Revision] = {}
    for question, draft in repeats:
        mark = None if same_answer(question.draft, draft) else fingerprint(draft)
        if mark == pending.get(question.id):
            continue
        if pending.pop(question.id, None):  # The source no longer says what was proposed.
            outdated.add(question.id)
            fresh.pop(question.id, None)
        if mark and (question.id, mark) not in dismissed:
            pending[question.id] = mark
            fresh[question.id] = Revision(
                question_id=UUID(question.id), item=draft.as_item(), fingerprint=mark, run_id=run_id
            )
            proposed += 1

    storage.for_keys(
        "UPDATE question_revisions SET state = 'SUPERSEDED' WHERE state = 'PENDING' AND question_id {ids}",
        list(outdated),
    )
    Revision.objects.bulk_create(fresh.values(), batch_size=500)
    return proposed
