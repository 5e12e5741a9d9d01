"""What readings cost in a new process on some checkout, which may be the last release's. Linux only."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

_CHILD = """
import gc, json, re, sys, time
from pathlib import Path
from extraction import ModelSettings, Page, extract

model = ModelSettings(sys.argv[1])
if model.name == "none" and Path("extraction/model.py").exists():
    from extraction.model import Reply

    class model:  # The release cannot do without one, so it gets one that says nothing at no cost.
        name, fell_back, billions = "none", False, None
        ask = lambda instructions, context, questions: [Reply("") for _ in questions]

def megabytes(name):
    return int(re.search(name + r":\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) / 1024

for html, prompt, schema in json.load(sys.stdin):
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak so far.
    held, start = megabytes("VmRSS"), time.process_time()
    result = extract(Page(html), prompt, schema=schema, model=model)
    seconds, most = time.process_time() - start, megabytes("VmHWM")
    print(json.dumps([seconds, most - held, most, result.data], default=str))
"""

#: A page's HTML, a prompt and a schema.
Request = tuple[str, str, dict[str, Any] | None]


class Cost(NamedTuple):
    seconds: float
    megabytes_more: float
    megabytes: float
    data: dict[str, Any]


def costs(checkout: Path, model: str, requests: Sequence[Request]) -> list[Cost]:
    """The first includes the loading of libraries and models."""
    lines = subprocess.check_output(
        [sys.executable, "-c", _CHILD, model],
        input=json.dumps(requests),
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        text=True,
    )
    return [Cost(*json.loads(line)) for line in lines.splitlines()]
