"""`versus extract` and `versus compress`, and the example in the manual."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.extraction.conftest import page, schema, table
from tests.support.site import Reply
from versus.cli import main

RATES = page(table("Currency|Buy|Sell", "USD|36.10|36.52", "EUR|39.05|39.6100")).html
MANUAL = Path(__file__).parents[2] / "docs" / "extraction.md"


@pytest.fixture
def versus(tmp_path, monkeypatch, tiny_model):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VERSUS_MODEL", str(tiny_model("qwen2")))
    Path("rates.html").write_text(RATES)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def test_the_manuals_example(versus):
    html, command, output = re.findall(r"```(?:html|sh|json)\n(.*?)```", MANUAL.read_text(), re.DOTALL)[:3]
    Path("rates.html").write_text(html)
    line = command.replace("\\\n", "").removeprefix("./run ")
    first, second = versus(line), versus(f"{line} --json")
    assert (first.exit_code, first.stdout) == (0, output)
    assert json.loads(second.stdout)["method"] == "recipe"


def test_json_has_the_stated_shape(versus):
    Path("schema.json").write_text(json.dumps(schema(eur="number")), encoding="utf-16")
    done = versus("extract rates.html --no-browser --json --schema schema.json --prompt 'Euro, selling'")
    printed = json.loads(done.stdout)
    assert '"eur": 39.6100' in done.stdout
    assert (done.exit_code, printed["status"], printed["method"]) == (0, "ok", "model")
    assert printed["evidence"]["eur"].keys() >= {"quote", "label", "confidence"}
    assert printed["seconds"].keys() == {"render", "compress", "extract"}


@pytest.mark.parametrize(("reply", "code"), [(RATES, 3), (Reply("No", 403), 4), (Reply("Gone", 404), 1)])
def test_what_is_not_ok_has_its_exit_code_and_writes_nothing(versus, site, reply, code):
    site.pages["/"] = reply
    done = versus(f"extract {site.url()} --no-browser --recipe recipe.json --prompt 'The euro'")
    assert (done.exit_code, done.stdout) == (code, "")
    assert not Path("recipe.json").exists()


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ("missing.html --prompt rate", "no file missing.html"),
        ("rates.html --prompt ...", "does not say what"),
        ("rates.html --prompt rate --locale klingon", "--locale"),
        ("rates.html --prompt rate --schema rates.html", "line 1"),
        ("rates.html --prompt rate --schema other.json", "at least one field"),
        ("rates.html --prompt rate --recipe other.json", "not a recipe"),
    ],
)
def test_a_wrong_call_exits_2(versus, options, why):
    Path("other.json").write_text('{"name": "mine"}')
    done = versus(f"extract --no-browser {options}")
    assert done.exit_code == 2
    assert why in done.stderr


def test_compress_prints_what_the_model_reads(versus):
    task = "rates.html --no-browser --prompt 'The euro'"
    assert (
        versus(f"compress {task}").stdout
        == json.loads(versus(f"extract {task} --json").stdout)["compressed"] + "\n"
    )
    short = versus("compress rates.html --no-browser --prompt 'Selling rate of the euro' --max-chars 20")
    assert short.stdout == "EUR · Sell: 39.6100\n"
