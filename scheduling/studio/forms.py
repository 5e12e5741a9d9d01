"""The editor's two forms, to and from a job's entry. A key is rewritten only if its input was changed."""

import re
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _

from extraction.fetch.options import secret_names
from extraction.schema import MAX_PROMPT_CHARACTERS
from scheduling.config import remote, validators
from scheduling.config.edit import Entry
from scheduling.config.spec import JobSpec
from scheduling.models import Job

_INTERVALS = {
    "15m": _("Every 15 minutes"),
    "1h": _("Every hour"),
    "6h": _("Every 6 hours"),
    "1d": _("Every day"),
}


def _text(label: Any, hint: Any = "", **options: Any) -> forms.CharField:
    widget = forms.TextInput({"placeholder": hint, "autocomplete": "off"})
    return forms.CharField(label=label, required=False, widget=widget, **options)


class PageForm(forms.Form):
    url = _text(_("Address of the page"), "https://")
    prompt = _text(
        _("What to read"), _("Optional. Or click the values on the page."), max_length=MAX_PROMPT_CHARACTERS
    )
    click = _text(_("Click this before reading"), _("Such as Accept"))
    locale = _text(_("Its numbers are written as in"), "es-VE")
    max_pages = forms.IntegerField(
        label=_("Pages of a list to read, at most"),
        required=False,
        min_value=1,
        widget=forms.NumberInput({"placeholder": 1}),
    )
    own_host = forms.BooleanField(label=_("Load nothing from other hosts"), required=False)
    no_browser = forms.BooleanField(label=_("Run no scripts, which is quicker"), required=False)

    @classmethod
    def of(cls, entry: Entry, prompt: str, data: Any = None, hide: bool = True) -> "PageForm":
        steps = entry.get("steps", [])
        initial = {
            "url": (remote.masked(entry) if hide else entry).get("url", ""),
            "prompt": prompt,
            "click": steps[0].get("click", "") if len(steps) == 1 else "",
            "locale": entry.get("locale", ""),
            "max_pages": entry.get("max_pages"),
            "own_host": entry.get("other_hosts") is False,
            "no_browser": entry.get("browser") is False,
        }
        form = cls(data, initial=initial)
        form.fields["url"].disabled = "urls" in entry
        form.fields["click"].disabled = bool(steps) and not initial["click"]
        return form

    def applied_to(self, entry: Entry) -> Entry:
        given = self.cleaned_data
        url = given["url"] if "://" in given["url"] else f"https://{given['url']}"
        values: dict[str, Entry] = {
            "url": {"url": url},
            "prompt": {"extract_prompt": given["prompt"] or "values", "schema": None},
            "click": {"steps": [{"click": given["click"]}] if given["click"] else None},
            "locale": {"locale": given["locale"] or None},
            "max_pages": {"max_pages": given["max_pages"]},
            "own_host": {"other_hosts": False if given["own_host"] else None},
            "no_browser": {"browser": False if given["no_browser"] else None},
        }
        return _applied(entry or new_entry(url), [values[name] for name in self.changed_data])


class JobForm(forms.Form):
    name = _text(_("Name"))
    every = forms.ChoiceField(label=_("When"), required=False)
    days = forms.MultipleChoiceField(
        label=_("Days"),
        required=False,
        choices=[(day, WEEKDAYS_ABBR[number]) for number, day in enumerate(validators.DAYS)],
        widget=forms.CheckboxSelectMultiple,
    )
    windows = _text(_("Windows"), "09:00-12:59, 13:00-18:00")
    cron = _text(_("Or by a cron line"), "0 6 1 * *")
    timezone = _text(_("Time zone"), "America/Caracas")
    output_path = _text(_("Output file"), _("Named after the job"))
    webhook = _text(_("Webhook"), "https://")
    notify = forms.JSONField(required=False, widget=forms.HiddenInput)

    @classmethod
    def of(cls, entry: Entry, is_new: bool, data: Any = None) -> "JobForm":
        spec = JobSpec.model_validate(entry)
        initial = {
            "name": spec.name,
            "every": spec.every or "",
            "days": list(spec.days or validators.DAYS),
            "windows": ", ".join(f"{window.start:%H:%M}-{window.end:%H:%M}" for window in spec.windows),
            "cron": spec.cron,
            "timezone": spec.timezone,
            "output_path": "" if is_new else spec.output_path,
            "webhook": spec.webhook and remote.receiver(spec.webhook),
            "notify": [rule.model_dump(exclude_defaults=True) for rule in spec.notify] or None,
        }
        form = cls(data, initial=initial)
        own = {spec.every: spec.every} if spec.every else {}
        choices = own | _INTERVALS | {"": _("Once in each window")}
        form.fields["every"].choices = list(choices.items())  # type: ignore[attr-defined]
        return form

    def applied_to(self, entry: Entry) -> Entry:
        given = self.cleaned_data
        texts = ("name", "every", "timezone", "output_path", "webhook", "notify")
        values: dict[str, Entry] = {key: {key: given[key] or None} for key in texts}
        values["days"] = {"days": given["days"]}
        values["windows"] = {"windows": _windows(given["windows"], entry.get("windows", [])) or None}
        values["cron"] = {"cron": given["cron"] or None} | ({"every": None} if given["cron"] else {})
        values["every"] |= {"cron": None} if given["every"] else {}
        entry = _applied(entry, [values[name] for name in self.changed_data])
        if not given["output_path"]:
            entry["output_path"] = _output_of(given["name"])
        if not entry.keys() & {"every", "cron"}:
            entry.setdefault("days", given["days"])
        return entry


def new_entry(url: str) -> Entry:
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        host = ""
    name = _unused(host.removeprefix("www.")[:60].replace(":", "_") or "job")
    return {
        "name": name,
        "url": url,
        "extract_prompt": "values",
        "every": "1h",
        "output_path": _output_of(name),
    }


def copied(entry: Entry) -> tuple[Entry, list[str]]:
    """A copy, and the keys left out of it: those that only the file on the server may give a job."""
    private = {
        "ca_file": entry.get("ca_file"),
        "recipe": entry.get("recipe"),
        "headers": secret_names((), entry.get("headers", {})),
        "steps": secret_names(entry.get("steps", ()), {}),
    }
    left_out, name = [key for key, value in private.items() if value], _unused(entry["name"][:90])
    changes = dict.fromkeys([*left_out, "paused"]) | {"name": name, "output_path": _output_of(name)}
    return _applied(entry, [changes]), left_out


def with_field_renamed(entry: Entry, old: str, new: str | None) -> Entry:
    """Its checks and rules follow a field to its new name. With none, they go with it."""

    def moved(name: str) -> str | None:
        is_own = name == old or name.startswith(f"{old}.")
        return name if not is_own else new and new + name.removeprefix(old)

    changes = {
        "checks": {moved(name): check for name, check in entry.get("checks", {}).items() if moved(name)},
        "notify": [r | {"field": moved(r["field"])} for r in entry.get("notify", []) if moved(r["field"])],
        "date_field": moved(entry.get("date_field") or ""),
    }
    return _applied(entry, [{key: value or None for key, value in changes.items() if key in entry}])


def _applied(entry: Entry, changes: list[Entry]) -> Entry:
    merged = entry | {key: value for change in changes for key, value in change.items()}
    return {key: value for key, value in merged.items() if value is not None}


def _windows(text: str, old: list[Entry]) -> list[Entry]:
    """A window's name is part of its markers, so each keeps the one that it had."""
    spans = [re.split(r"[-\u2013]", part, maxsplit=1) for part in text.split(",") if part.strip()]
    names = [window["name"] for window in sorted(old, key=lambda w: validators.clock_time(w["start"]))]
    spare = (name for number in range(1, 600) if (name := f"W{number}") not in names)
    return [
        {
            "name": names[at] if at < len(names) else next(spare, ""),
            "start": span[0].strip(),
            "end": span[-1].strip(),
        }
        for at, span in enumerate(spans)
    ]


def _unused(stem: str) -> str:
    taken = {
        name.casefold() for name in Job.objects.filter(name__istartswith=stem).values_list("name", flat=True)
    }
    names = (f"{stem}-{number}" if number > 1 else stem for number in range(1, len(taken) + 2))
    return next(name for name in names if name.casefold() not in taken)


def _output_of(name: str) -> str:
    stem = re.sub(r"[^\w.-]+", "_", name)
    return f"{remote.OUTPUT_FOLDER}/{stem}.json"
