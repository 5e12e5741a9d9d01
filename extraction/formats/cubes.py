"""SDMX-JSON and JSON-stat, in which a figure is named only by indexes, as a list of named observations."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from extraction.formats.document import FileError, check_cells
from extraction.formats.structured import Node

_NOTHING = Node("", "")
_Codes = tuple[str, list[Node]]
"""A dimension's or an attribute's name, and what each index stands for."""


def decoded(root: Node) -> Node:
    """Any other JSON is left as it is."""
    try:
        for message in (root, _get(root, "data")):
            if _get(message, "dataSets").value and _structures(message):
                return _titled(root, list(_sdmx(message)))
        if _is_json_stat(root):
            return _titled(root, [_json_stat(root)])
        bundle = list(root.value.values()) if isinstance(root.value, dict) else []
        if bundle and all(map(_is_json_stat, bundle)):
            return _titled(root, list(map(_json_stat, bundle)))
    except (LookupError, ValueError):
        raise FileError("The file's observations do not fit the dimensions that it declares.") from None
    return root


def _titled(root: Node, datasets: list[tuple[str, list[Node]]]) -> Node:
    tables: dict[str, Node] = {}
    for title, rows in datasets:
        tables[f"{title} ({len(tables) + 1})" if title in tables else title] = Node(root.path, rows)
    return Node(root.path, tables)


def _get(node: Node, *keys: str) -> Node:
    """The first of these members that it has."""
    members = node.value if isinstance(node.value, dict) else {}
    return next((members[key] for key in keys if key in members), _NOTHING)


def _items(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else []


def _members(node: Node) -> dict[str, Node]:
    if isinstance(node.value, dict):
        return node.value
    return {str(at): item for at, item in enumerate(_items(node))}


def _text(node: Node, *keys: str) -> str:
    value = _get(node, *keys).value
    if isinstance(value, dict):  # A text in each language.
        value = next(iter(value.values())).value if value else ""
    return value if isinstance(value, str) else ""


def _at(items: list[Node], index: object) -> Node:
    if not str(index).isdecimal():
        raise ValueError(index)
    return items[int(str(index))]


def _named(code: str, name: str) -> str:
    """Prompts use a code such as USD as often as its name. A period's code is the plainer of the two."""
    if not name or code[:4].isdecimal():
        return code if len(code) < 11 and ("-" in code or not name) else name or code
    return f"{name} ({code})" if len(code) > 1 and code not in name else name


def _structures(message: Node) -> list[Node]:
    found = _items(_get(message, "structures")) or [_get(message, "structure")]
    return [structure for structure in found if _get(structure, "dimensions").value]


def _sdmx(message: Node) -> Iterator[tuple[str, list[Node]]]:
    for dataset in _items(_get(message, "dataSets")):
        structure = _at(_structures(message), _text(dataset, "structure") or 0)
        yield _text(structure, "name", "names") or "data", list(_observations(dataset, structure))


def _codes(structure: Node, kind: str, level: str) -> list[_Codes]:
    def meaning(value: Node) -> Node:
        code, name = _text(value, "id", "value"), _text(value, "name", "names")
        return Node(value.path, _named(code, name) if kind == "dimensions" else name or code)

    return [
        (_text(part, "name", "names") or _text(part, "id"), list(map(meaning, _items(_get(part, "values")))))
        for part in _items(_get(_get(structure, kind), level, level.lower()))
    ]


def _observations(dataset: Node, structure: Node) -> Iterator[Node]:
    dimensions, attributes = (
        {level: _codes(structure, kind, level) for level in ("dataSet", "series", "observation")}
        for kind in ("dimensions", "attributes")
    )

    def keyed(level: str, key: str) -> dict[str, Node]:
        pairs = zip(dimensions[level], key.split(":") if key else [], strict=True)
        return {name: _at(values, index) for (name, values), index in pairs}

    def described(level: str, given: list[Node]) -> dict[str, Node]:
        """An attribute with no codes is written out."""
        pairs = zip(attributes[level], given, strict=False)
        return {name: _at(codes, at.value) if codes else at for (name, codes), at in pairs if at.value}

    shared = {name: values[0] for name, values in dimensions["dataSet"]}
    measures = [name for name, _ in _codes(structure, "measures", "observation")]
    measures, count = measures if len(measures) > 1 else ["value"], 0
    for key, series in (_members(_get(dataset, "series")) or {"": dataset}).items():
        names = shared | keyed("series", key) if key else shared
        notes = described("series", _items(_get(series, "attributes"))) if key else {}
        for index, observation in _members(_get(series, "observations")).items():
            cells = _items(observation)
            row = names | keyed("observation", index) | dict(zip(measures, cells, strict=False))
            row = row | notes | described("observation", cells[len(measures) :]) | row
            check_cells(count := count + len(row))
            yield Node(observation.path, row)


def _is_json_stat(node: Node) -> bool:
    dimensions = _get(node, "dimension")
    return bool(_get(node, "value").path and _items(_get(node, "size")) + _items(_get(dimensions, "size")))


def _json_stat(dataset: Node) -> tuple[str, list[Node]]:
    described = _get(dataset, "dimension")
    keys = _items(_get(dataset, "id")) or _items(_get(described, "id"))
    dimensions = [_categories(_members(described)[str(key.value)], str(key.value)) for key in keys]
    steps = [prod(len(values) for _, values in dimensions[at + 1 :]) for at in range(len(dimensions))]
    values = _members(_get(dataset, "value"))
    check_cells(len(values) * (len(dimensions) + 1))
    rows = []
    for index in sorted(values, key=int):
        row, rest = {}, int(index)
        for (name, categories), step in zip(dimensions, steps, strict=True):
            at, rest = divmod(rest, max(step, 1))
            row[name] = _at(categories, at)
        rows.append(Node(values[index].path, row | {"value": values[index]}))
    return _text(dataset, "label") or "data", rows


def _categories(dimension: Node, key: str) -> _Codes:
    category = _get(dimension, "category")
    index, labels = _get(category, "index"), _get(category, "label")
    if isinstance(turns := index.value, dict):
        codes = sorted(turns, key=lambda code: int(str(turns[code].value)))
    else:
        codes = [str(code.value) for code in _items(index)] or list(_members(labels))
    named = [Node(_get(labels, code).path or index.path, _named(code, _text(labels, code))) for code in codes]
    return _text(dimension, "label") or key, named
