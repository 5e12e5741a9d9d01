"""The commands for held and published readings."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from versus.cli.common import BadInput, boot
from versus.cli.schedule.common import operator, present, refusals, say

if TYPE_CHECKING:
    from scheduling.display.review import FieldSheet
    from scheduling.models import Reading


@click.command()
@click.argument("reading", required=False, type=click.IntRange(1, 2**62))
def review(reading: int | None) -> None:
    """Show the held readings, or one, with each value in its context and the other candidates."""
    boot()
    from scheduling.display import review as sheets
    from scheduling.models import Reading

    readings = [_reading(reading)] if reading else list(Reading.objects.filter(state=Reading.State.HELD))
    if not readings:
        click.echo("No reading is held.", err=True)
    for shown in readings:
        source = " ".join(filter(None, (shown.job.name, shown.target.name)))
        say(f"Reading {shown.pk} of {source}, {shown.state}. {shown.reason}")
        for field in sheets.fields_of(shown):
            _show(f"{field.name} = {field.chosen.value or 'null'}", field)
        if dated := sheets.date_of(shown):
            _show(
                f"in force from {shown.in_force_on}{'' if shown.dated else ', the day of the visit'}", dated
            )


_pick = click.option(
    "--pick", multiple=True, metavar="FIELD=N", help="Take candidate N, as `review` numbers them."
)
_set = click.option(
    "--set", "typed", multiple=True, metavar="FIELD=VALUE", help="Another value of the page; empty is null."
)
_date = click.option(
    "--date", "day", metavar="DATE", help="Another date of the page as the one in force, or `none`."
)


@click.command()
@click.argument("reading", type=click.IntRange(1, 2**62))
@_pick
@_set
@_date
def confirm(reading: int, pick: tuple[str, ...], typed: tuple[str, ...], day: str | None) -> None:
    """Publish a held reading, as it is or corrected, and learn the recipe from it."""
    boot()
    from scheduling import operations

    published = _decide(operations.confirm, reading, pick, typed, day)
    say(published.data_json, hide_secrets=False)
    if advice := operations.siblings_waiting(published):
        click.echo(advice, err=True)


@click.command()
@click.argument("reading", type=click.IntRange(1, 2**62))
@_pick
@_set
@_date
def correct(reading: int, pick: tuple[str, ...], typed: tuple[str, ...], day: str | None) -> None:
    """Correct a published reading. Its file, history, recipe and questions follow."""
    boot()
    from scheduling import amending

    say(_decide(amending.correct, reading, pick, typed, day).data_json, hide_secrets=False)


@click.command("date")
@click.argument("reading", type=click.IntRange(1, 2**62))
@click.argument("day", metavar="DATE")
def date_(reading: int, day: str) -> None:
    """Say which date of its page a published reading is in force from, or `none`. The job learns it."""
    boot()
    from scheduling import amending

    say(f"Reading {reading} is in force from {_decide(amending.correct, reading, (), (), day).in_force_on}.")


@click.command()
@click.argument("reading", type=click.IntRange(1, 2**62))
def retract(reading: int) -> None:
    """Withdraw a published reading. The output file goes back to the reading before it."""
    boot()
    from scheduling import amending
    from versus.core import outbox

    with refusals():
        amending.retract(_reading(reading), operator(), present())
    say(f"Reading {reading} is retracted.")
    outbox.deliver()


@click.command()
@click.argument("reading", type=click.IntRange(1, 2**62))
def discard(reading: int) -> None:
    """Give up a held reading. The last good file stays."""
    boot()
    from scheduling import operations

    with refusals():
        operations.discard(_reading(reading), operator(), present())
    say(f"Reading {reading} is discarded.")


def _decide(
    act: Callable[..., "Reading"], number: int, pick: tuple[str, ...], typed: tuple[str, ...], day: str | None
) -> "Reading":
    from scheduling.display import review as sheets
    from versus.core import outbox

    reading = _reading(number)
    with refusals():
        choices = sheets.choices(reading, _pairs(pick), _pairs(typed))
        reading = act(reading, choices, operator(), present(), _date_choice(reading, day))
    outbox.deliver()
    return reading


def _show(title: str, field: "FieldSheet") -> None:
    say(f"  {title}  {field.doubt}".rstrip())
    for number, option in enumerate([field.chosen, *field.others]):
        where = f"{option.before}[{option.quote}]{option.after}"
        if option.quote:
            say(f"    {number or '*'}  {option.value}  ({option.label}, {option.percent}%)  {where}")


def _date_choice(reading: "Reading", day: str | None) -> Any:
    from scheduling.display import review as sheets

    if day and (sheets.is_place(day) or (day.isdigit() and len(day) < 3)):  # A place, or a candidate.
        return sheets.date_choice(reading, day, None)
    return sheets.date_choice(reading, None, "" if day == "none" else day)


def _reading(number: int) -> "Reading":
    from scheduling.models import Reading

    if reading := Reading.objects.filter(pk=number).first():
        return reading
    raise BadInput(f"There is no reading {number}. See `versus schedule review`.")


def _pairs(options: tuple[str, ...]) -> dict[str, Any]:
    if wrong := [option for option in options if "=" not in option]:
        raise BadInput(f"{wrong[0]!r} must be written as FIELD=VALUE.")
    return dict(option.split("=", 1) for option in options)
