"""JSON, JSON Lines and XML as one kind of tree, in which every value knows its path."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from lxml import etree

from extraction.formats.document import Exact, FileError, FileLimitError, check_cells

_MARKUP = re.compile(r"</(?:p|div|td|li|a|b|span|strong)>|<br\s*/?>", re.IGNORECASE)
_NAMING = ("id", "concept", "name", "key")
_SCHEMA = "{http://www.w3.org/2001/XMLSchema"


class Node(NamedTuple):
    path: str
    value: str | list[Node] | dict[str, Node]


def parse_json(text: str) -> Node:
    try:
        data = _loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":  # Servers call JSON Lines JSON.
            return parse_json_lines(text)
        raise FileError(f"The file is not valid JSON: {error}.") from None
    return _from_json(data, "$", [0])


def parse_json_lines(text: str) -> Node:
    items, count = [], [0]
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                items.append(_from_json(_loads(line), f"line {number}: $", count))
        except json.JSONDecodeError as error:
            raise FileError(f"Line {number} of the file is not valid JSON: {error.msg}.") from None
    return Node("$", items)


_loads = json.JSONDecoder(parse_float=Exact.of, parse_int=Exact, parse_constant=lambda _: None).decode


def _from_json(data: Any, path: str, count: list[int]) -> Node:
    count[0] += 1
    check_cells(count[0] // 2)  # Rows and the objects in them count here too.
    if isinstance(data, dict):
        return Node(path, {key: _from_json(item, path + _step(key), count) for key, item in data.items()})
    if isinstance(data, list):
        return Node(path, [_from_json(item, f"{path}[{at}]", count) for at, item in enumerate(data)])
    if isinstance(data, str):
        return Node(path, data if isinstance(data, Exact) else _plain(data))
    return Node(path, "" if data is None else str(data).lower())


def _step(key: str) -> str:
    return f".{key}" if key.isidentifier() else f"[{json.dumps(key, ensure_ascii=False)}]"


def xml_root(text: str) -> etree._Element:
    check_cells(text.count("<") // 4)
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise FileError(f"The file is not valid XML: {error.msg}.") from None
    declarations = root.getroottree().docinfo.internalDTD
    if next(root.iter(etree.Entity), None) is not None or (declarations and declarations.entities()):
        raise FileLimitError("The XML file uses entities of its own, which are not expanded.")
    return root


def from_xml(root: etree._Element) -> Node:
    return _from_xml(root, f"/{_name(root.tag)}")


def _from_xml(element: etree._Element, path: str) -> Node:
    members = {
        _name(key): Node(f"{path}/@{_name(key)}", str(value).strip())
        for key, value in element.items()
        if not key.startswith(_SCHEMA)
    }
    if len(element) and (
        (element.text or "").strip() or any((child.tail or "").strip() for child in element)
    ):
        return Node(path, " ".join("".join(map(str, element.itertext())).split()))  # Prose with markup in it.
    if text := _plain(element.text or ""):
        if not members:
            return Node(path, text)
        members[_name(element.tag)] = Node(path, text)
    children = defaultdict(list)
    for child in element:
        if not str(child.tag).startswith(_SCHEMA):
            children[_name(child.tag)].append(child)
    for name, alike in children.items():
        key = f"{name} element" if name in members else name
        if len(alike) == 1:
            members[key] = _from_xml(alike[0], f"{path}/{name}")
            continue
        items = [_from_xml(child, f"{path}/{name}[{at}]") for at, child in enumerate(alike, 1)]
        named = _named_values(items)
        if named and members.keys().isdisjoint(named):
            members |= named
        else:
            members[key] = Node(f"{path}/{name}", items)
    return Node(path, members or "")


def _named_values(items: list[Node]) -> dict[str, Node]:
    """`<Value id="CURRENCY" value="USD"/>` and its siblings are members, as SDMX writes them, and no list."""
    named = {}
    for item in items:
        if not isinstance(item.value, dict) or len(item.value) != 2:
            return {}
        (_, name), (_, value) = sorted(item.value.items(), key=lambda member: member[0] not in _NAMING)
        if not name.path.endswith(tuple(f"/@{key}" for key in _NAMING)) or not str(name.value)[:1].isalpha():
            return {}
        if value.path not in (item.path, f"{item.path}/@value"):
            return {}
        named[str(name.value)] = value
    return named if len(named) == len(items) else {}


def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def _plain(text: str) -> str:
    """Feeds carry HTML as text."""
    if "<" in text and _MARKUP.search(text):
        broken = re.sub(r"(?i)<(?:br|/p|/div|/li|/t[dhr])\b", r"\n\g<0>", text)
        root = etree.fromstring(broken.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
        text = "" if root is None else "".join(map(str, root.itertext()))
    return text.strip()
