"""Errors that both sides of a crawl know. Importing this loads neither Scrapy nor Django."""

from collections.abc import Iterable, Mapping


class UnusablePage(Exception):
    """A page that is not what the spider was written for. It fails the run with this plain message."""


class UnknownSpider(KeyError):
    """A `KeyError`, which is what Scrapy expects of a spider loader."""

    def __init__(self, name: str, known: Iterable[str], problems: Mapping[str, str]) -> None:
        broken = "".join(f" {module} cannot be loaded: {why}." for module, why in problems.items())
        super().__init__(f"There is no spider named {name!r}; there are: {', '.join(sorted(known))}.{broken}")

    def __str__(self) -> str:
        return str(self.args[0])
