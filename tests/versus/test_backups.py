import json
import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.processes import versus

pytestmark = pytest.mark.processes


def contents(path):
    with zipfile.ZipFile(path) as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        rows = {table: archive.read(f"{table}.jsonl").splitlines() for table in tables}
    return {table: sorted(json.dumps(json.loads(r), sort_keys=True) for r in rows[table]) for table in tables}


def rewritten(path, **changes):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_name("other.zip"), "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(content) | changes) if name == "manifest.json" else content
            )
    return new.filename


def test_every_row_goes_to_sqlite_and_comes_back(populated, user, tmp_path):
    """Where the suite runs on PostgreSQL, this is the move in both directions."""
    user("ADMIN")
    first, second, third = (tmp_path / f"{n}.zip" for n in range(3))
    embedded = {k: v for k, v in os.environ.items() if not k.startswith("DB_")}
    embedded["VERSUS_HOME"] = str(tmp_path / "home")
    for args, env in [
        (["backup", first], None),
        (["restore", first], embedded),
        (["backup", second], embedded),
        (["restore", second, "--replace"], None),
        (["backup", third], None),
    ]:
        result = versus(*args, env=env)
        assert result.returncode == 0, result.stderr
    assert contents(first) == contents(second) == contents(third)
    assert all(
        contents(first)[table] for table in ("questions", "question_options", "job_snapshots", "users")
    )
    assert first.stat().st_mode & 0o777 == 0o600

    # The window that was done stays done, and new rows get new ids.
    populated.world.tick("11:00", "13:05")
    assert (len(populated.world.visits), populated.world.job().readings.count()) == (2, 2)


def test_a_backup_of_an_older_schema_is_migrated_on(embedded, tmp_path):
    subprocess.run([sys.executable, "-m", "django", "migrate", "core", "-v0"], check=True)
    assert versus("backup", tmp_path / "old.zip").returncode == 0
    assert "questions" not in contents(tmp_path / "old.zip")
    assert versus("restore", tmp_path / "old.zip", "--replace").returncode == 0
    assert subprocess.run([sys.executable, "-m", "django", "migrate", "--check"]).returncode == 0


def test_what_cannot_be_restored_changes_nothing(populated, tmp_path):
    good, cut = tmp_path / "good.zip", tmp_path / "cut.zip"
    versus("backup", good)
    cut.write_bytes(good.read_bytes()[:-100])
    later = rewritten(good, migrations=[["questions", "0999_later"]])
    for args, cause in [
        ([good], "not empty"),
        ([cut, "--replace"], "not a whole"),
        ([later, "--replace"], "later"),
    ]:
        result = versus("restore", *args)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
    populated.question.refresh_from_db()
    assert populated.question.correct_value == 930.5
