"""The short version of the fault drill."""

import json
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.processes, pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit")]


def drill(pytestconfig, *args):
    command = [sys.executable, "-m", "benchmarks.drill", *args]
    result = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    if "is not installed" in result.stderr:
        pytest.skip("PostgreSQL or Redis is not installed")
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(("where", "kinds"), [([], 15), (["--embedded"], 13)], ids=["services", "embedded"])
def test_every_kind_of_fault_is_survived(where, kinds, pytestconfig):
    report = drill(pytestconfig, *where, "--occurrences", str(kinds), "--crawls", "2")
    assert report["broken"] == []
    assert len(report["faults"]) >= kinds - 1  # One fault may bar the step at which another waits.


def test_the_drill_fails_without_the_claim(pytestconfig):
    report = drill(pytestconfig, "--embedded", "--without-claim", "--occurrences", "1", "--crawls", "1")
    assert any("visits" in broken for broken in report["broken"]), report
