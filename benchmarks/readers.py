"""Ways of reading a case: the reader, the reader with no schema, a language model alone, and Crawl4AI."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

import simplejson

import extraction
from benchmarks.cases import Case, equal
from extraction import markup
from extraction.llm.base import Model, ModelSettings, Question
from extraction.result import Result, Status
from extraction.schema import fields_of

WHOLE_PAGE_CHARS, WHOLE_PAGE_DIGITS = 16_000, 3_500
"""About as much of a page as a small model can read, at 8,192 tokens. Each digit may be a token."""
CRAWL4AI_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
    "CRAWL4AI_NO_CLOUD_NOTICE": "1",
}
NO_MODEL = ModelSettings(name="none")

Reader = Callable[[Case, Model | None], Result]


def whole_chain(case: Case, model: Model | None) -> Result:
    return extraction.extract(case.page, case.prompt, schema=case.schema, model=model or NO_MODEL)


def prompt_only(case: Case, model: Model | None) -> Result:
    """The keys are then the reader's own, so a value is credited under any key, as text or as a number."""
    result = extraction.extract(case.page, case.prompt, model=model or NO_MODEL)
    if isinstance(case.expected, str):
        return result
    got, data = list(result.data.values()), {}
    for name, right in case.expected.items():
        pairs = ((at, one) for one in case.answers(name) for at, value in enumerate(got) if _is(value, one))
        at, data[name] = next(pairs, (None, "?" if got or right is not None else None))
        if at is not None:
            del got[at]
    return replace(result, data=data)


def _is(value: Any, right: Any) -> bool:
    if isinstance(right, list):
        return isinstance(value, list) and len(value) == len(right) and all(map(_is, value, right))
    if isinstance(right, dict):
        cells = value.values() if isinstance(value, dict) else [value]
        return all(any(_is(cell, one) for cell in cells) for one in right.values())
    return equal(value, right) or str(value) == str(right)


def model_alone(case: Case, model: Model | None) -> Result:
    """The model is given the page's text and the schema, and whatever JSON it writes is published."""
    assert model is not None, "This reader needs --model."
    text = markup.visible_text(markup.parse_html(case.page.html))[:WHOLE_PAGE_CHARS]
    digits = [digit.start() for digit in re.finditer(r"\d", text)]
    text = text[: digits[WHOLE_PAGE_DIGITS]] if len(digits) > WHOLE_PAGE_DIGITS else text
    lists = any(field.columns for field in fields_of(case.schema))
    task = f"{case.prompt}\nReply with only a JSON object that follows this schema: {json.dumps(case.schema)}"
    lead = '{"' + next(iter(case.schema["properties"])) + '":'
    reply = model.ask(
        "You extract data from web pages.", text, [Question(task, 400 if lists else 120, lead)]
    )[0]
    try:
        data, _ = simplejson.JSONDecoder(parse_float=Decimal).raw_decode(lead + reply.text)
    except ValueError:
        return Result(Status.FAILED, "The reply is not JSON.", compressed=text)
    return Result(Status.OK, data=data, compressed=text)


def crawl4ai(case: Case, model: Model | None) -> Result:
    """Its extraction with the same model, of the page in one chunk. `CRAWL4AI_PYTHON` names its Python."""
    assert model is not None, "This reader needs --model."
    command = [
        os.environ["CRAWL4AI_PYTHON"],
        "-P",
        str(Path(__file__).with_name("crawl4ai_extraction_peer.py")),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | CRAWL4AI_OFFLINE | {"CRAWL4_AI_BASE_DIRECTORY": scratch}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, text=True
        ) as peer:
            assert peer.stdin and peer.stdout
            print(json.dumps([case.page.html, case.prompt, case.schema]), file=peer.stdin, flush=True)
            while "prompt" in (said := simplejson.loads(peer.stdout.readline(), use_decimal=True)):
                [reply] = model.ask("You extract data from web pages.", said["prompt"], [Question("", 200)])
                print(json.dumps(reply.text), file=peer.stdin, flush=True)
    blocks = [block for block in said["blocks"] if not block.get("error")]
    return Result(Status.OK, data=blocks[0]) if blocks else Result(Status.FAILED, "No block was extracted.")
