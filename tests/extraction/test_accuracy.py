"""The reader's score on real pages that took no part in training, and on the traps of first readings."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from extraction import ModelSettings
from tests.support import traps

# What the shipped weights score, with a margin of one for arithmetic that differs between processors.
RIGHT, UNATTENDED, WRONG = 111, 35, 2


def test_the_score_on_sites_that_were_set_aside_does_not_drop(corpus):
    command = [sys.executable, "-m", "benchmarks.accuracy", "--set", "public", "--every", "5", "--json"]
    count = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    assert count["right"] >= RIGHT
    assert count["unattended"] >= UNATTENDED
    assert count["wrong"] <= WRONG


@pytest.mark.parametrize(
    "row", [row for row in traps.rows() if "learned_on" not in row], ids=lambda row: row["id"]
)
def test_a_first_reading_of_a_trap_is_right_or_held(row):
    result = traps.read(row, ModelSettings(name="none"))
    assert traps.verdict(row, result) in ("right", "held"), result.reason or result.data
