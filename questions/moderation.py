"""What moderators decide. Each call leaves `Decision`s under one batch id, by which it can be undone."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar
from uuid import UUID, uuid4

from django.db.models import Exists, Model, OuterRef, QuerySet, prefetch_related_objects
from django.utils import timezone

from questions import storage
from questions.answers import fingerprint, same_answer
from questions.models import Decision, FormerText, Question, QuestionOption, Report, Revision, Status
from questions.text import text_hash
from questions.validation import Draft, InvalidItem, validate

Action = Decision.Action
State = Revision.State
Row = TypeVar("Row", bound=Model)

# A whole filter is decided in many short transactions, so that crawls and other moderators get their turn.
_CHUNK = 900
_ACTIONS = {
    Status.ACTIVE: Action.ACTIVATE,
    Status.REJECTED: Action.REJECT,
    Status.PENDING_REVIEW: Action.REOPEN,
}
_CONTENT = Draft._fields[:-1]


class Outcome(NamedTuple):
    batch: UUID
    changed: int


def set_status(questions: QuerySet[Question], status: Status, actor: str) -> Outcome:
    """Activate, reject or reopen questions. Those that no longer match `questions` are left alone."""
    batch, changed = uuid4(), 0
    action = _ACTIONS[status] if actor else Action.REPORTED
    for chunk in _chunks(questions.exclude(status=status)):
        with storage.writing():
            previous = dict(chunk.values_list("pk", "status"))
            Question.objects.filter(pk__in=previous).update(status=status)
            if status == Status.ACTIVE:
                Report.objects.filter(question__in=previous, settled_in=None).update(settled_in=batch)
            elif status == Status.REJECTED:
                moot = Revision.objects.filter(question__in=previous, state=State.PENDING)
                moot.update(state=State.SUPERSEDED)
            now = storage.timestamp(timezone.now())
            storage.insert(
                "question_decisions",
                ("batch", "question_id", "action", "actor", "at", "previous_status", "undone_by"),
                [(batch.hex, pk.hex, action.value, actor, now, was, "") for pk, was in previous.items()],
            )
        changed += len(previous)
    return Outcome(batch, changed)


def edit(question_id: UUID, changes: Mapping[str, Any], actor: str) -> Outcome:
    """Change some of QuestionItem's fields, under the rules of ingest. Raises `InvalidItem`."""
    batch = uuid4()
    with storage.writing():
        question = Question.objects.get(pk=question_id)
        before = question.as_draft()
        after = validate({**before.as_item(), **changes})
        if after == before:
            return Outcome(batch, 0)
        for taken in Question.objects.exclude(pk=question_id), FormerText.objects.exclude(question=question):
            if taken.filter(text_hash=after.text_hash).exists():
                raise InvalidItem("duplicate_text", "another question has, or had, this text")
        overruled = None
        if not same_answer(before, after):
            # The source still gives the old answer, and would propose it on every crawl.
            overruled = question.revisions.create(
                state=State.DISMISSED, item=before.as_item(), fingerprint=fingerprint(before)
            )
            met = question.revisions.filter(state=State.PENDING, fingerprint=fingerprint(after))
            met.update(state=State.SUPERSEDED)
        _rewrite({question: after})
        _change(batch, question, Action.EDIT, actor, before, after, overruled).save()
        _remember_texts(question)
        _forget_settled_reports([question])
    return Outcome(batch, 1)


def accept(revisions: QuerySet[Revision], actor: str) -> Outcome:
    """Give questions the answers that were proposed for them. Their text and status stay."""
    return _settle(revisions, State.ACCEPTED, actor)


def dismiss(revisions: QuerySet[Revision], actor: str) -> Outcome:
    """Keep the stored answers. The dismissed ones are not proposed again."""
    return _settle(revisions, State.DISMISSED, actor)


def undo(decisions: QuerySet[Decision], actor: str) -> int:
    """Take decisions back, except on questions that someone decided on since. Gives how many."""
    later = Decision.objects.filter(question=OuterRef("question"), pk__gt=OuterRef("pk"), undone_at=None)
    undone = 0
    for chunk in _chunks(decisions.filter(~Exists(later), undone_at=None)):
        with storage.writing():
            found = list(chunk)
            Decision.objects.filter(pk__in=[one.pk for one in found]).update(
                undone_by=actor, undone_at=timezone.now()
            )
            for status in Status:
                ids = [one.question_id for one in found if one.previous_status == status]
                Question.objects.filter(pk__in=ids).update(status=status)
            for batch in {one.batch for one in found if one.action == Action.ACTIVATE}:
                ids = [one.question_id for one in found if one.batch == batch]
                Report.objects.filter(question__in=ids, settled_in=batch).update(settled_in=None)
            _restore_contents([one for one in found if not one.previous_status])
        undone += len(found)
    return undone


def revised(stored: Draft, proposed: Draft) -> Draft:
    """The stored question with the proposed answer. What a moderator may have tuned is kept."""
    tolerance = stored.tolerance_percent if stored.type == proposed.type else proposed.tolerance_percent
    return proposed._replace(
        text=stored.text,
        category=stored.category,
        tolerance_percent=tolerance,
        source_url=proposed.source_url or stored.source_url,
    )


def _settle(revisions: QuerySet[Revision], state: Revision.State, actor: str) -> Outcome:
    batch, changed = uuid4(), 0
    for chunk in _chunks(revisions.filter(state=State.PENDING)):
        with storage.writing():
            found = list(chunk.select_related("question").prefetch_related("question__options"))
            Revision.objects.filter(pk__in=[one.pk for one in found]).update(state=state)
            decisions, contents = [], {}
            for revision in found:
                question = revision.question
                if state == State.ACCEPTED:
                    before = question.as_draft()
                    after = contents[question] = revised(before, revision.as_draft())
                    decisions.append(_change(batch, question, Action.ACCEPT, actor, before, after, revision))
                else:
                    decisions.append(
                        Decision(
                            batch=batch,
                            question=question,
                            action=Action.DISMISS,
                            actor=actor,
                            revision=revision,
                        )
                    )
            _rewrite(contents)
            _forget_settled_reports(list(contents))
            Decision.objects.bulk_create(decisions)
        changed += len(found)
    return Outcome(batch, changed)


def _change(
    batch: UUID,
    question: Question,
    action: Decision.Action,
    actor: str,
    before: Draft,
    after: Draft,
    revision: Revision | None,
) -> Decision:
    contents = {"before": before.as_item(), "after": after.as_item()}
    return Decision(batch=batch, question=question, action=action, actor=actor, revision=revision, **contents)


def _restore_contents(decisions: list[Decision]) -> None:
    """Undo edits and settled revisions; at most one for each question."""
    prefetch_related_objects(decisions, "question__options")
    _rewrite({one.question: validate(one.before) for one in decisions if one.before})
    edits = [one for one in decisions if one.action == Action.EDIT]
    for decision in edits:
        _remember_texts(decision.question)
    Revision.objects.filter(pk__in=[one.revision_id for one in edits]).delete()

    settled = Revision.objects.filter(pk__in=[one.revision_id for one in decisions])
    settled.update(state=State.SUPERSEDED)
    newer = Revision.objects.filter(question=OuterRef("question"), state=State.PENDING)
    settled.filter(~Exists(newer)).update(state=State.PENDING)


def _rewrite(contents: Mapping[Question, Draft]) -> None:
    for question, draft in contents.items():
        if question.type == "BINARY" or draft.options:
            _rewrite_options(question, draft)
        question.text_hash = draft.text_hash
        for name in _CONTENT:
            setattr(question, name, getattr(draft, name))
    # An upsert, because bulk_update takes many times as long.
    Question.objects.bulk_create(
        contents, update_conflicts=True, unique_fields=["id"], update_fields=[*_CONTENT, "text_hash"]
    )


def _rewrite_options(question: Question, draft: Draft) -> None:
    """An option that stays keeps its id: a player may be about to send it."""
    ids = {option.text: option.pk for option in question.options.all()}
    QuestionOption.objects.filter(question=question).delete()
    QuestionOption.objects.bulk_create(
        QuestionOption(
            id=ids.get(text) or uuid4(), question=question, text=text, is_correct=right, position=n
        )
        for n, (text, right) in enumerate(draft.options)
    )


def _remember_texts(question: Question) -> None:
    edits = question.decisions.filter(action=Action.EDIT, undone_at=None)
    former = {text_hash(before["text"]) for before in edits.values_list("before", flat=True) if before}
    question.former_texts.all().delete()
    FormerText.objects.bulk_create(
        FormerText(text_hash=digest, question=question) for digest in former - {question.text_hash}
    )


def _forget_settled_reports(questions: list[Question]) -> None:
    """The content is new, so those who were overruled on the old one may report again."""
    Report.objects.filter(question__in=questions, settled_in__isnull=False).delete()


def _chunks(rows: QuerySet[Row]) -> Iterator[QuerySet[Row]]:
    """`rows` in parts. The ids are fixed first; each part applies the filter again when it is read."""
    ids = list(rows.order_by().values_list("pk", flat=True).iterator(10_000))
    for start in range(0, len(ids), _CHUNK):
        yield rows.order_by().filter(pk__in=ids[start : start + _CHUNK])
