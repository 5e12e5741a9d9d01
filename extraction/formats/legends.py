"""Names that JSON gives in one place, put beside the values that it gives in another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from extraction.formats.document import is_number
from extraction.formats.structured import Node

_NAMES = ("label", "name", "title", "text", "description", "id", "code")
_LONGEST_NAME = 150


def with_names(root: Node) -> Node:
    """A legend explains a key (`"S1": {"label": "Euro"}`) or lists the columns of rows that are lists."""
    by_key: dict[str, set[str]] = defaultdict(set)
    by_width: dict[int, set[tuple[str, ...]]] = defaultdict(set)
    for key, node in _outside_lists(root):
        if isinstance(node.value, dict):
            for code, member in node.value.items():
                if isinstance(member.value, dict) or key.lower() == "labels":
                    by_key[code].add(_name(member, _NAMES[:5]))
        elif names := _column_names(node):
            by_width[len(names)].add(names)
    labels = {code: given.pop() for code, found in by_key.items() if len(given := found - {""}) == 1}
    # With two lists of that length, there is no telling which names the columns.
    columns = {width: next(iter(found)) for width, found in by_width.items() if len(found) == 1}
    return _named(root, labels, columns, False) if labels or by_width else root


def _outside_lists(node: Node, key: str = "") -> Iterator[tuple[str, Node]]:
    if not isinstance(node.value, str):
        yield key, node
    for name, member in node.value.items() if isinstance(node.value, dict) else ():
        yield from _outside_lists(member, name)


def _name(node: Node, keys: tuple[str, ...] = _NAMES) -> str:
    if isinstance(node.value, dict):
        members = {key.lower(): member for key, member in node.value.items()}
        node = next((members[key] for key in keys if key in members), Node("", ""))
    text = node.value if isinstance(node.value, str) else ""
    return text if len(text) <= _LONGEST_NAME and any(map(str.isalpha, text)) and not is_number(text) else ""


def _column_names(node: Node) -> tuple[str, ...]:
    if not isinstance(node.value, list) or not 1 <= len(node.value) <= 1000:
        return ()
    names = tuple(map(_name, node.value))
    return names if all(names) and len(set(names)) == len(names) else ()


def _named(node: Node, labels: dict[str, str], columns: dict[int, tuple[str, ...]], in_list: bool) -> Node:
    if isinstance(node.value, dict):
        # A list of columns beside the rows is theirs, whatever others the file has.
        beside = [names for member in node.value.values() if not in_list and (names := _column_names(member))]
        widths = [len(names) for names in beside]
        columns = columns | {len(names): names for names in beside if widths.count(len(names)) == 1}
        members = {
            f"{labels[key]} ({key})" if in_list and key in labels and not _says(key, labels[key]) else key: (
                _named(member, labels, columns, in_list)
            )
            for key, member in node.value.items()
        }
        return Node(node.path, members)
    if isinstance(node.value, str):
        return node
    if in_list and len(node.value) in columns and _is_a_row(node.value):
        return Node(node.path, dict(zip(columns[len(node.value)], node.value, strict=True)))
    return Node(node.path, [_named(item, labels, columns, True) for item in node.value])


def _says(key: str, label: str) -> bool:
    return key.replace("_", " ").lower() == label.lower()


def _is_a_row(cells: list[Node]) -> bool:
    texts = [cell.value for cell in cells if isinstance(cell.value, str)]
    return len(texts) == len(cells) and any(map(is_number, texts))
