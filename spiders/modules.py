"""Where spider modules are. This only looks at file names: nothing is imported."""

import re
from pathlib import Path

BUILT_IN = Path(__file__).resolve().parent / "sources"
_NOT_SPIDERS = re.compile(r"[._].*|test_.*|(setup|conftest|manage)\.py")
# The folder itself, and where a Scrapy project keeps them.
_PLACES = ("*.py", "spiders/*.py", "*/spiders/*.py")


def is_valid_name(name: object) -> bool:
    """A spider's name is part of a route."""
    return isinstance(name, str) and re.fullmatch(r"\w[\w.-]{0,99}", name) is not None


def python_files(folder: Path | None) -> list[Path]:
    """The built-in modules and the operator's, with the helpers that they may import."""
    return sorted(BUILT_IN.glob("*.py")) + _under(folder)


def operator_modules(folder: Path | None) -> list[Path]:
    return [path for path in _under(folder) if not _NOT_SPIDERS.fullmatch(path.name)]


def _under(folder: Path | None) -> list[Path]:
    paths = sorted({path for place in _PLACES for path in folder.glob(place)}) if folder else []
    return [path for path in paths if path.resolve().parent != BUILT_IN.parent]
