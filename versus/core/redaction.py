"""Keeping passwords and keys out of logs, runs, alerts and the API."""

import logging
import os
import re

MASK = "***"
_SECRET_VARIABLES = (
    "DB_PASSWORD",
    "VERSUS_ADMIN_PASSWORD",
    "VERSUS_ALERT_URLS",
    "VERSUS_METRICS_TOKEN",
    "VERSUS_MODEL_KEY",
    "VERSUS_PING_URL",
    "VERSUS_SECRET_KEY",
    "HF_TOKEN",
)
# Masking a shorter secret (the default database password is "versus") would garble ordinary words.
_SHORTEST_SECRET = 8
_URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/?#]+(?=@)")
_QUERY_SECRET = re.compile(
    r"([?&](?:[\w-]{0,30}[_-])?(?:api_?key|key|token|secret|password|passwd|pass|signature)=)[^\s&#'\"]+",
    re.IGNORECASE,
)
_AUTHORIZATION = re.compile(r"\b((?:Bearer|Basic) )(?=[\w.+/=-]*[\d=_])[\w.+/=-]{12,}")


def redact(text: str) -> str:
    """`text` without this process's secrets, nor any credentials in a URL or a header."""
    for name in _SECRET_VARIABLES:
        value = os.environ.get(name, "")
        for secret in value.split() if name == "VERSUS_ALERT_URLS" else [value]:
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, MASK)
    text = _URL_CREDENTIALS.sub(MASK, text)
    text = _QUERY_SECRET.sub(rf"\1{MASK}", text)
    return _AUTHORIZATION.sub(rf"\1{MASK}", text)


_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` without the characters that steer a terminal or that PostgreSQL refuses."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


class SafeFormatter(logging.Formatter):
    """Formats a record with no secret in it, and with scraped text unable to pass for another record."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(redact(super().format(record))).replace("\n", "\n    ")
