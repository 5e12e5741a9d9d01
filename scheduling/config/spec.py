"""What an entry of the schedule file may say. These models also give the file's JSON Schema."""

import re
from datetime import date
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from extraction.schema import MAX_PROMPT_CHARACTERS, Kind, check_schema, fields_of
from scheduling.config import placeholders, validators
from scheduling.config.parts import (
    MINUTES_A_DAY,
    Advance,
    Check,
    Entry,
    FilePath,
    Name,
    Notify,
    QuestionTemplate,
    Retry,
    Text,
    Window,
)

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
#: In a question's text, the name of the URL that was read.
URL_NAME = "url_name"
MAX_URLS = 10_000

_ONE_OR_MANY = WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}})
_STEP_KEYS = [["click"], ["fill", "value"], ["select", "value"], ["scroll"], ["wait_for"]]
_STEPS = WithJsonSchema(
    {
        "type": "array",
        "items": {
            "anyOf": [
                {
                    "type": "object",
                    "properties": {
                        key: {"const": "end"} if key == "scroll" else {"type": "string"} for key in keys
                    },
                    "required": keys,
                    "additionalProperties": False,
                }
                for keys in _STEP_KEYS
            ]
        },
    }
)
Url = Annotated[str, BeforeValidator(validators.url), AfterValidator(placeholders.check)]

#: Keys that a job needs, unless it has one of some others.
_STAND_INS = {"url": ["urls"], "days": ["every", "cron"], "windows": ["every", "cron"]}
_NEEDED: Any = [
    {"anyOf": [{"required": [key]} for key in (needed, *others)]} for needed, others in _STAND_INS.items()
]


class JobSpec(Entry):
    """A page, or several, to read once in each occurrence."""

    model_config = ConfigDict(title="Job", serialize_by_alias=True, json_schema_extra={"allOf": _NEEDED})

    name: Name
    url: Url = ""
    """The page. It may hold {date} or {date:%d/%m/%Y}, the occurrence's day."""
    urls: Annotated[dict[Name, Url], Field(max_length=MAX_URLS)] = Field(default_factory=dict)
    """Pages by name, in place of `url`. The output is then {name: data}."""
    every: Annotated[str, BeforeValidator(validators.interval)] | None = None
    """An occurrence for each interval, such as "15m" or "2h". `days` and `windows` narrow it."""
    cron: Annotated[str, BeforeValidator(validators.cron)] | None = None
    """Five fields, in the job's time zone. `days` and `windows` narrow it."""
    days: Annotated[tuple[str, ...], BeforeValidator(validators.days), _ONE_OR_MANY] = ()
    """Days of the week in English or Spanish, such as "Mon", "lunes" or "Mon-Fri"."""
    windows: Annotated[tuple[Window, ...], Field(max_length=288)] = ()
    extract_prompt: Annotated[str, Field(max_length=MAX_PROMPT_CHARACTERS), BeforeValidator(validators.text)]
    """What to read from the page, in plain words."""
    output_path: Annotated[FilePath, AfterValidator(placeholders.check)]
    """The JSON file to write. A relative path starts at VERSUS_HOME. It may hold {date}."""

    timezone: Annotated[str, BeforeValidator(validators.time_zone)] | None = None
    """An IANA name such as "America/Caracas". By default, the machine's."""
    holidays: Annotated[tuple[str, ...], BeforeValidator(validators.holidays), _ONE_OR_MANY] = ()
    """Dates ("2026-10-12"), countries ("VE") and regions ("ES-MD") whose holidays are skipped."""
    output_schema: dict[str, Any] | None = Field(default=None, alias="schema")
    """A JSON Schema of the fields. Without it, the first accepted reading fixes them."""
    locale: Annotated[str, BeforeValidator(validators.locale)] | None = None
    """How the page writes numbers and dates, such as "es-VE"."""
    recipe: FilePath | None = None
    """A file from `versus extract --recipe`, used until the job has learned a recipe of its own."""
    checks: dict[Text, Check] = Field(default_factory=dict)
    """By field. A column of a list is named "list.column"."""
    history_checks: bool = True
    """False publishes a jump by a power of ten, a 0.00 or -999, or a list that lost much of its rows."""
    date_field: Text | None = None
    """The field that says on which date a reading is in force."""
    must_advance: Advance | None = None
    retry: Retry = Retry()
    catch_up: bool = False
    """After missed windows, read once at the next tick, even outside a window."""
    paused: bool = False
    """No visits, no alerts, and nothing is missed."""
    browser: bool = True
    """False fetches the page with a plain request, and runs no JavaScript."""
    wait_for: Text | None = None
    """A CSS selector that must appear before the page is read."""
    steps: Annotated[tuple[dict[str, str], ...], BeforeValidator(validators.steps), _STEPS] = Field(
        default=(), repr=False
    )
    """Done in the browser before reading. In the value of a fill, ${NAME} is VERSUS_SECRET_NAME."""
    headers: Annotated[dict[str, str], BeforeValidator(validators.headers)] = Field(
        default_factory=dict, repr=False
    )
    """Sent to the page's own origin only. ${NAME} is the variable VERSUS_SECRET_NAME."""
    max_pages: Annotated[int, Field(ge=1, le=1000)] = 1
    """Follow a list's "next" link up to this many pages, and join the rows."""
    timeout_seconds: Annotated[int, Field(ge=1, le=600)] = 60
    """The longest that a visit may take, with all its steps and pages."""
    ca_file: FilePath | None = None
    """Further certificates to trust, in PEM."""
    proxy: Annotated[str, BeforeValidator(validators.proxy)] | None = Field(default=None, repr=False)
    other_hosts: bool = True
    """False keeps the browser from loading anything from other hosts than the page's."""
    obey_robots: bool = True
    questions: tuple[QuestionTemplate, ...] = ()
    notify: Annotated[tuple[Notify, ...], Field(max_length=100)] = ()
    """When to send a message to VERSUS_ALERT_URLS."""
    webhook: Annotated[str, BeforeValidator(validators.url)] | None = Field(default=None, repr=False)
    """Is posted each reading that is published, corrected or retracted."""

    @property
    def addresses(self) -> dict[str, str]:
        """The URLs as configured, by name. The name of a job's only `url` is empty."""
        return self.urls or {"": self.url}

    @cached_property
    def origins(self) -> frozenset[str]:
        return frozenset(map(origin_of, self.addresses.values()))

    @cached_property
    def hosts(self) -> frozenset[str]:
        return frozenset(map(host_of, self.addresses.values()))

    @cached_property
    def dated_urls(self) -> bool:
        return any(map(placeholders.is_dated, self.addresses.values()))

    def for_visit(self, name: str, day: date) -> "JobSpec":
        """The job as one visit sees it: with one URL, its date filled in."""
        url = placeholders.fill(self.addresses[name], day)
        keys: dict[str, Any] = {key: getattr(self, key) for key in JobSpec.model_fields}
        keys.update(url=url, urls={}, questions=())
        return JobSpec.model_construct(**keys)

    def advance_in(self, window: str) -> Advance | None:
        """The rule by which the date must move in this window, if it must."""
        rule = self.must_advance
        return rule if rule and window in (rule.windows or (self.windows[-1].name,)) else None

    @field_validator("windows")
    @classmethod
    def _apart(cls, windows: tuple[Window, ...], info: ValidationInfo) -> tuple[Window, ...]:
        if not windows:
            raise ValueError(
                'there is none; add one such as {"name": "AM", "start": "09:00", "end": "12:59"}.'
            )
        days = {validators.DAYS.index(day) for day in info.data.get("days") or validators.DAYS}
        runs_next_day = any((day + 1) % 7 in days for day in days)
        ordered = tuple(sorted(windows, key=lambda window: window.start))
        for early, late in combinations(ordered, 2):
            if early.name.casefold() == late.name.casefold():
                raise ValueError(f'two windows are named "{late.name}"; rename one.')
            if early.minutes.stop > late.minutes.start:
                raise ValueError(_overlap(early, late))
            if runs_next_day and late.minutes.stop > early.minutes.start + MINUTES_A_DAY:
                raise ValueError(_overlap(late, early))
        return ordered

    @field_validator("output_schema")
    @classmethod
    def _readable(cls, schema: dict[str, Any] | None) -> dict[str, Any] | None:
        if schema is not None:
            check_schema(schema)
        return schema

    @field_validator("checks")
    @classmethod
    def _check_fields(cls, checks: dict[str, Check], info: ValidationInfo) -> dict[str, Check]:
        for name in checks:
            _require_field(name, info)
        return checks

    @field_validator("notify")
    @classmethod
    def _notify_fields(cls, rules: tuple[Notify, ...], info: ValidationInfo) -> tuple[Notify, ...]:
        for rule in rules:
            kind = _require_field(rule.field, info)
            counts = (rule.above, rule.below) != (None, None) or not isinstance(rule.changes, bool)
            if counts and kind not in (Kind.NUMBER, Kind.INTEGER, Kind.ANY):
                raise ValueError(f'"{rule.field}" is not a number; use "changes": true.')
            if rule.rows and kind not in (Kind.LIST, Kind.ANY):
                raise ValueError(f'"{rule.field}" is not a list, so it has no rows.')
        return rules

    @field_validator("date_field")
    @classmethod
    def _date_field(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name and _require_field(name, info) not in (Kind.DATE, Kind.ANY):
            raise ValueError(
                f'"{name}" is not a date; give it "type": "string" and "format": "date" in the schema.'
            )
        return name

    @field_validator("must_advance")
    @classmethod
    def _can_advance(cls, rule: Advance | None, info: ValidationInfo) -> Advance | None:
        # A key that is absent from `info.data` has its own error already.
        if rule and info.data.get("date_field", "invalid") is None:
            raise ValueError('no date is named; add "date_field" to the job.')
        if rule and (info.data.get("every") or info.data.get("cron")):
            raise ValueError('"every" and "cron" look again by themselves; remove one or the other.')
        names = [window.name for window in info.data.get("windows", ())]
        for name in rule.windows if rule and names else ():
            if name not in names:
                raise ValueError(f'the job has no window "{name}"; use one of {", ".join(names)}.')
        return rule

    @field_validator("questions")
    @classmethod
    def _question_fields(
        cls, templates: tuple[QuestionTemplate, ...], info: ValidationInfo
    ) -> tuple[QuestionTemplate, ...]:
        for template in templates:
            for name in {template.field, *PLACEHOLDER.findall(template.text)} - {"date", URL_NAME}:
                _require_field(name, info)
            if info.data.get("urls") and f"{{{URL_NAME}}}" not in template.text:
                raise ValueError(f"each URL would give the same question; put {{{URL_NAME}}} in its text.")
        return templates

    @field_validator("urls", mode="wrap")
    @classmethod
    def _named_once(cls, given: Any, handler: Any, info: ValidationInfo) -> dict[str, str]:
        urls: dict[str, str] = handler(given)
        if info.data.get("url"):
            raise ValueError('the job has a "url" as well; keep one of the two.')
        if not urls:
            raise ValueError('there is none; add one such as {"kettle": "https://example.com/kettle"}.')
        if len(urls) < len(given):
            raise ValueError("two names differ only in their spaces; rename one.")
        return urls

    @field_validator("steps", "headers")
    @classmethod
    def _can_be_sent(cls, given: Any, info: ValidationInfo) -> Any:
        if given and info.field_name == "steps" and info.data.get("browser") is False:
            raise ValueError('steps are done in the browser; remove "browser": false.')
        if "${" in str(given) and len(set(map(origin_of, info.data.get("urls", {}).values()))) > 1:
            raise ValueError("a secret would go to each of several sites; give each site a job of its own.")
        return given

    @field_validator("cron")
    @classmethod
    def _one_rhythm(cls, cron: str | None, info: ValidationInfo) -> str | None:
        if cron and info.data.get("every"):
            raise ValueError('the job has "every" as well; keep one of the two.')
        return cron

    @model_validator(mode="wrap")
    @classmethod
    def _complete(cls, given: Any, handler: Any) -> Self:
        """Keys that others can stand in for are reported as missing like any other, beside other faults."""
        faults: list[Any] = []
        if isinstance(given, dict):
            faults = [
                {"type": "missing", "loc": (key,), "input": given}
                for key, others in _STAND_INS.items()
                if key not in given and not any(given.get(other) is not None for other in others)
            ]
        try:
            job: Self = handler(given)
        except ValidationError as error:
            faults += error.errors()
        if faults:
            raise ValidationError.from_exception_data(cls.__name__, faults)
        return job


class Schedule(Entry):
    """The jobs of a Versus scheduler."""

    json_schema: str | None = Field(default=None, alias="$schema", exclude=True)
    """Where editors find this schema."""
    version: Literal[1] = 1
    """The format of this file."""
    jobs: Annotated[tuple[JobSpec, ...], Field(max_length=20_000)]


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{host_of(url)}:{parts.port or (443 if parts.scheme == 'https' else 80)}"


def _overlap(first: Window, second: Window) -> str:
    hour, minute = divmod((second.minutes.start - 1) % MINUTES_A_DAY, 60)
    mend = "move one" if first.start == second.start else f'end "{first.name}" at {hour:02}:{minute:02}'
    return f'"{first.name}" and "{second.name}" overlap, since a window includes its last minute; {mend}.'


def _require_field(name: str, info: ValidationInfo) -> Kind:
    """The kind of a field of the job's schema. With no schema, the fields are not known yet."""
    if not (schema := info.data.get("output_schema")):
        return Kind.ANY
    kinds = {}
    for field in fields_of(schema):
        kinds[field.name] = field.kind
        kinds.update({f"{field.name}.{column.name}": column.kind for column in field.columns if column.path})
    if name not in kinds:
        raise ValueError(f'the schema has no field "{name}"; use one of {", ".join(kinds)}.')
    return kinds[name]
