"""The folder that holds all state, and the secret key kept in it."""

import secrets
from pathlib import Path

from filelock import FileLock

from versus.core.config import ConfigError
from versus.core.files import write_atomically


def make_home(home: Path) -> None:
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"VERSUS_HOME is wrong: cannot make the folder {home}: {error.strerror}.") from None


def private_file(path: Path) -> Path:
    """Make sure that `path` exists; if new, for its owner alone."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(home: Path) -> str:
    """This home's key, made on first use. Processes that start together get the same one."""
    path = home / "secret_key"
    try:
        if not path.exists():
            with FileLock(home / "secret_key.lock"):
                if not path.exists():
                    write_atomically(path, secrets.token_urlsafe(48), mode=0o600)
        return path.read_text().strip()
    except OSError as error:
        raise ConfigError(f"VERSUS_HOME is wrong: cannot use {path}: {error.strerror}.") from None
