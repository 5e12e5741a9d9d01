"""A tree of JSON or XML values as headings, labelled values and tables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import cast

from extraction.formats.document import (
    Block,
    Facts,
    Heading,
    Row,
    Table,
    Text,
    check_cells,
    check_columns,
    is_number,
)
from extraction.formats.periods import is_dated
from extraction.formats.structured import Node

_Keys = tuple[str, ...]
_Record = tuple[str, dict[_Keys, Node]]
"""An item's path, and its values and lists by the keys that lead to them."""

_MOST_INHERITED = 4
_KEY: _Keys = ()


def lay_out(node: Node, name: str = "", level: int = 1) -> Iterator[Block]:
    if isinstance(node.value, str):
        yield from [Text(node.value, node.path)] if node.value else []
        return
    heading = [Heading(_words(name), level)] if name else []
    if records := _records(node):
        yield from heading
        yield from _tables(records, level)
        return
    members = (
        list(node.value.items()) if isinstance(node.value, dict) else [("", item) for item in node.value]
    )
    pairs = [
        (_words(key), Text(text, path)) for key, (path, text) in members if text and isinstance(text, str)
    ]
    yield from heading if members else []
    if isinstance(node.value, dict):
        yield from [Facts(pairs)] if pairs else []
    elif pairs:
        yield Table([("", "")], [[(_words(name), 1)]], [Row(text.place, [text.text]) for _, text in pairs])
    for key, member in members:
        if not isinstance(member.value, str):
            yield from lay_out(member, key, level + 1)


def _records(node: Node) -> list[_Record]:
    """The rows of a list of objects or lists, of objects or days under their keys, or of parallel lists."""
    if isinstance(node.value, list):
        if all(isinstance(item.value, dict) or not item.value for item in node.value):
            return [(item.path, dict(_flatten(item))) for item in node.value if item.value]
        if not all(map(_is_plain_list, node.value)):
            return []
        rows = [cast("list[Node]", item.value) for item in node.value]
        is_headed = len(rows) > 1 and not any(re.search(r"\d", str(cell.value)) for cell in rows[0])
        names = [str(cell.value) for cell in rows[0]] if is_headed else []
        names = names if len(set(names)) == len(names) else []
        return [
            (item.path, {(names[at] if at < len(names) else f"[{at}]",): cell for at, cell in enumerate(row)})
            for item, row in list(zip(node.value, rows, strict=True))[bool(names) :]
        ]
    members = cast("dict[str, Node]", node.value)
    if len(members) < 2:
        return []
    if all(map(_is_plain_list, members.values())):
        columns = {(key,): cast("list[Node]", member.value) for key, member in members.items()}
        if len(set(map(len, columns.values()))) == 1:
            return [("", dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
    if all(isinstance(member.value, str) for member in members.values()) and all(map(is_dated, members)):
        return [(item.path, {_KEY: Node(item.path, key), ("value",): item}) for key, item in members.items()]
    if not _are_alike(list(members.values())):
        return []
    return [
        (item.path, {_KEY: Node(item.path, key), **dict(_flatten(item))}) for key, item in members.items()
    ]


def _is_plain_list(node: Node) -> bool:
    return isinstance(node.value, list) and all(isinstance(item.value, str) for item in node.value)


def _are_alike(nodes: list[Node]) -> bool:
    keys = [node.value.keys() for node in nodes if isinstance(node.value, dict)]
    return len(keys) == len(nodes) and all(2 * len(own & keys[0]) > len(own | keys[0]) for own in keys)


def _flatten(node: Node, keys: _Keys = ()) -> Iterator[tuple[_Keys, Node]]:
    if isinstance(node.value, dict):
        for key, member in node.value.items():
            yield from _flatten(member, (*keys, key))
    elif _is_plain_list(node):
        yield keys, Node(node.path, "\n".join(str(item.value) for item in cast("list[Node]", node.value)))
    else:
        yield keys, node


def _tables(records: list[_Record], level: int) -> Iterator[Block]:
    """One table of the records' own values, and one for each kind of list inside them."""
    lists = dict.fromkeys(k for _, own in records for k, node in own.items() if isinstance(node.value, list))
    columns = list(
        dict.fromkeys(k for _, own in records for k, node in own.items() if _is_own(k, node, lists))
    )
    check_columns(len(columns) + len(lists))
    check_cells((len(columns) + len(lists)) * len(records))
    naming = [keys for keys in columns if _tells_apart(keys, records)][:_MOST_INHERITED] if lists else []
    if columns and columns != naming:
        yield _table(records, columns)
    for keys in lists:
        inner: list[_Record] = []
        yield Heading(_words(keys[-1]), level + 1)
        for _, own in records:
            inherited = {("", *name): own[name] for name in naming if name in own}
            if found := _records(own[keys]) if keys in own and isinstance(own[keys].value, list) else []:
                inner += [(path, inherited | values) for path, values in found]
            elif keys in own and own[keys].value:
                yield from lay_out(own[keys], "", level + 1)
            # In XML, a list of one looks like no list.
            elif lone := {k[len(keys) :]: v for k, v in own.items() if k[: len(keys)] == keys and k != keys}:
                inner.append(("", inherited | lone))
        yield from _tables(inner, level + 1) if inner else []


def _is_own(keys: _Keys, node: Node, lists: dict[_Keys, None]) -> bool:
    if not node.value or not isinstance(node.value, str):
        return False
    return not lists or not any(keys[:end] in lists for end in range(len(keys) + 1))


def _tells_apart(keys: _Keys, records: list[_Record]) -> bool:
    values = {str(own[keys].value) for _, own in records if keys in own}
    is_amount = any(is_number(value) and not value.isdigit() for value in values)
    return (len(values) > 1 or len(records) == 1) and not is_amount


def _table(records: list[_Record], columns: list[_Keys]) -> Table:
    first_path, first = records[0]
    endings = [first[keys].path.removeprefix(first_path) if keys in first else "" for keys in columns]
    rows = []
    for path, own in records:
        cells: list[str | Text] = []
        for keys, ending in zip(columns, endings, strict=True):
            place, value = own.get(keys, ("", ""))
            text = value if isinstance(value, str) else ""
            cells.append(text if not text or place == path + ending else Text(text, place))
        rows.append(Row(path, cells))
    head = [(" ".join(dict.fromkeys(map(_words, keys))).strip(), 1) for keys in columns]
    return Table([("", ending) for ending in endings], [head], rows)


def _words(key: str) -> str:
    return re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", key).strip()
