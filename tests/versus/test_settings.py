import secrets
import subprocess
import sys

import pytest

from tests.support.processes import versus
from versus.core.config import config, postgres


def python(*args):
    return subprocess.run([sys.executable, *args], capture_output=True, text=True)


def test_any_db_variable_selects_postgresql_with_the_specifications_defaults(embedded, monkeypatch):
    assert postgres() is None
    monkeypatch.setenv("DB_PORT", "5433")
    defaults = {"host": "localhost", "name": "versus", "user": "versus", "password": "versus"}
    assert postgres().model_dump() == defaults | {"port": 5433}


def test_the_schedule_is_the_homes_if_it_has_one_and_else_the_shipped_one(home, monkeypatch, pytestconfig):
    monkeypatch.delenv("VERSUS_SCHEDULE")
    monkeypatch.chdir(home)
    assert config().schedule == pytestconfig.rootpath / "config/schedule.json"
    (home / "config").mkdir()
    (home / "config/schedule.json").touch()
    assert config().schedule == home / "config/schedule.json"


@pytest.mark.parametrize(
    ("name", "value"),
    [("DB_PORT", "five"), ("REDIS_URL", "hunter2"), ("VERSUS_HOME", "/dev/null/x"), ("TZ", "Mars/Olympus")],
)
def test_a_wrong_setting_is_named(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    result = versus("migrate")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith(f"Error: {name} is wrong")
    assert "hunter2" not in result.stderr


def test_production_passes_djangos_deployment_checks(embedded, monkeypatch):
    monkeypatch.setenv("VERSUS_HTTPS", "1")
    monkeypatch.setenv("VERSUS_SECRET_KEY", secrets.token_urlsafe(48))
    result = python("-m", "django", "check", "--deploy", "--fail-level", "WARNING")
    assert result.returncode == 0, result.stderr


def test_no_migration_is_missing(embedded):
    result = python("-m", "django", "makemigrations", "--check", "--dry-run")
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("start", "absent"),
    [
        ("from versus.cli import main; main(['--help'], standalone_mode=False)", "django celery torch"),
        (
            "import versus.wsgi, versus.urls, celery_app; celery_app.app.loader.import_default_modules()",
            "torch sklearn playwright scrapy numpy transformers",
        ),
    ],
    ids=["help", "web and worker"],
)
def test_heavy_libraries_stay_out(start, absent, embedded):
    result = python("-c", f"{start}; import sys; print('loaded:', *set({absent.split()}) & set(sys.modules))")
    assert result.stdout.splitlines()[-1:] == ["loaded:"], result.stderr
