import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from versus.core.redaction import SafeFormatter, redact
from versus.core.spreadsheets import as_text, from_text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("redis://:s3cret@127.0.0.1/0", "redis://***@127.0.0.1/0"),
        ("http://ana:p@ss@127.0.0.1:3128 failed", "http://***@127.0.0.1:3128 failed"),
        ("/rates?day=1&api_key=abc&monkey=2", "/rates?day=1&api_key=***&monkey=2"),
        ("Authorization: Bearer eyJhbGciOiJIUzI1NiJ9.x", "Authorization: Bearer ***"),
        ("could not use long-database-password", "could not use ***"),
        ("sent to tgram://123456:token/7", "sent to ***"),
    ],
)
def test_secrets_are_masked(text, masked, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "long-database-password")
    monkeypatch.setenv("VERSUS_ALERT_URLS", "json://127.0.0.1 tgram://123456:token/7")
    assert redact(text) == masked


@pytest.mark.parametrize("text", ["http://127.0.0.1/@ibai", "versus up", "Basic administration costs"])
def test_ordinary_text_is_left_alone(text, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "versus")
    assert redact(text) == text


def test_a_page_cannot_forge_a_log_line_or_steer_the_terminal():
    record = logging.makeLogRecord({"msg": "label: %s", "args": ("x\nERROR forged\x1b[2J",)})
    assert SafeFormatter().format(record) == "label: x\n    ERROR forged\ufffd[2J"


@given(st.text("=+-@' a1\t"))
def test_a_guarded_cell_is_no_formula_and_comes_back_whole(cell):
    assert not as_text(cell).lstrip(" ").startswith(("=", "+", "-", "@", "\t"))
    assert from_text(as_text(cell)) == cell
