"""Starting a new spider from a template."""

import json
from importlib.resources import files
from pathlib import Path
from string import Template

from spiders import modules


def create(name: str, url: str, category: str, folder: Path) -> Path:
    """Write `<name>_spider.py` in `folder`. Raises `ValueError` for a bad name or a file in the way."""
    if not (modules.is_valid_name(name) and name.isascii() and name.replace("-", "_").isidentifier()):
        raise ValueError(
            f"{name!r} cannot be a spider's name: use letters, digits, '_' and '-', a letter first."
        )
    path = folder / f"{name.replace('-', '_')}_spider.py"
    if path.exists() or (modules.BUILT_IN / path.name).exists():
        raise ValueError(f"There is already a spider module named {path.name}.")
    template = Template(files("spiders").joinpath("templates/spiders/new_spider.txt").read_text("utf-8"))
    quoted = {
        key: json.dumps(text, ensure_ascii=False) for key, text in {"url": url, "category": category}.items()
    }
    title = name.title().replace("_", "").replace("-", "")
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(template.substitute(quoted, name=name, title=title), "utf-8")
    return path
