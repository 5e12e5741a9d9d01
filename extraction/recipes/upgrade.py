"""Format 1 as format 2. It kept where each value stood, and little of what stood round it."""

import re
from collections.abc import Mapping
from typing import Any

from extraction.checks.measures import code_of
from extraction.recipes.format import FORMAT_VERSION

_SHAPE = re.compile(r"(number|date|string|boolean|list)(?:/([a-z]+?)(?=[A-Z$€£¥%~ ]|$))?(.*?)(~?)( old)?")


def upgrade(old: Mapping[str, Any]) -> dict[str, Any]:
    """A pure function of the stored JSON. Damaged input raises `KeyError`, `TypeError` and the like."""
    steps = {name: _step(step) for name, step in old["steps"].items()}
    return {"version": FORMAT_VERSION, "task": old["task"], "schema": old["schema"], "steps": steps}


def _step(step: Mapping[str, Any]) -> dict[str, Any]:
    if step["absent"]:
        layouts: list[dict[str, Any]] = [{"unproven": True}]
    elif step["layout"]:
        layouts = [_list(step, place) for place in step["locators"]]
    else:
        shown = [place for place in step["locators"] if not place["key"]]
        layouts = [_value(step, place) for place in (shown or step["locators"])[:1]]
    taught = "" if step["ranked_first"] or step["absent"] else "corrected"
    return {"units": step["units"], "layouts": layouts, "selection": step["selection"], "taught": taught}


def _value(step: Mapping[str, Any], place: Mapping[str, Any]) -> dict[str, Any]:
    shape = _SHAPE.fullmatch(place["shape"])
    if shape is None:
        raise ValueError(place["shape"])
    kind, form, sign, bound, old = shape.groups("")
    traits = {name: place[name] for name in ("shape", "classes", "tags")}
    traits |= {} if place["unlabelled"] else {"position": place["position"]}
    traits["setting"] = "aside" if place["marginal"] else "card" if place["in_card"] else ""
    traits["title"] = next(iter(place["section"]), "")
    needs = ["position"] * (not place["unlabelled"]) + ["shape"] * bool(place["twins"])
    needs += ["title"] * place["needs_section"]
    locator = {
        **{name: place[name] for name in ("key", "label", "column", "row", "standing", "anchored", "twins")},
        "kind": kind,
        "form": form,
        "old": bool(old),
        "traits": traits,
        "needs": needs + ["tags"] * place["needs_tags"],
    }
    aspects = {}
    if kind == "number" and not place["key"]:
        aspects["sign"] = code_of(sign.removesuffix("%")) + "%" * sign.endswith("%")
        aspects["measure"] = place["unit"]
    return {
        "locator": locator,
        "identity": _identity(aspects, _notation(step, 0), place),
        "declared": [other["key"] for other in step["locators"] if other["key"] and other is not place],
        "accepted": _ambiguity(step) + ["blank", "zero"] * step["blank"] + ["bound"] * bool(bound),
        "overruled": step["notation"].startswith("other"),
        "unproven": step["vouched"],
    }


def _list(step: Mapping[str, Any], place: Mapping[str, Any]) -> dict[str, Any]:
    traits = {"title": next(iter(place["section"]), ""), "classes": place["classes"]}
    locator = {"kind": "list", "form": step["layout"], "label": place["label"], "twins": place["twins"]}
    aspects = {
        f"{at}:sign": code_of(sign.removesuffix("%")) + "%" * sign.endswith("%")
        for at, sign in enumerate(step["shapes"])
        if sign
    }
    aspects["oddities"] = ", ".join(step["flaws"])
    notation = {
        f"{at}:{n}": role for at in range(len(step["slots"])) for n, role in _notation(step, at).items()
    }
    return {
        "locator": {**locator, "traits": traits, "needs": ["title"] * place["needs_section"]},
        "identity": _identity(aspects, notation, place),
        "accepted": _ambiguity(step) + ["gaps"] * any("passed over" in flaw for flaw in step["flaws"]),
        "slots": step["slots"],
        "size": step["size"],
    }


def _identity(aspects: dict[str, str], notation: dict[str, str], place: Mapping[str, Any]) -> dict[str, Any]:
    notes = [{"text": title, "markup": "title", "is_title": True} for title in place["section"]]
    return {"aspects": aspects, "notation": notation, "notes": notes, "partial": True}


def _notation(step: Mapping[str, Any], column: int) -> dict[str, str]:
    """Format 1 did not say whether a decimal mark was seen, or inferred from a group separator."""
    mark = step["decimal_marks"][column] if column < len(step["decimal_marks"]) else ""
    return {"decimal mark": mark, mark: "decimal", {".": ",", ",": "."}[mark]: "group"} if mark else {}


def _ambiguity(step: Mapping[str, Any]) -> list[str]:
    return [f"ambiguous {step['notation'].partition(' ')[2]}"] if step["notation"] else []
