"""Writing a file so that a reader sees the old content or the new, never a part."""

import contextlib
import glob
import math
import os
import secrets
import time
from collections.abc import Callable
from pathlib import Path

_ABANDONED_SECONDS = 60


def write_atomically(
    path: Path, content: bytes | str, *, mode: int = 0o666, guard: Callable[[], object] | None = None
) -> None:
    """Replace `path`, durably. A new file gets `mode` less the umask; an old one keeps its own.

    A caller with an exclusive claim on `path` passes a `guard`, which raises once the claim is lost.
    It is called before the rename, and every earlier draft is removed: so a former holder that was
    frozen, at whatever point, cannot put its older content over ours.
    """
    path = path.resolve()  # Write through a symbolic link, not over it.
    path.parent.mkdir(parents=True, exist_ok=True)
    if guard:
        guard()
    _remove_drafts(path, older_than=-math.inf if guard else _ABANDONED_SECONDS)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if guard:
            guard()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _remove_drafts(path: Path, older_than: float) -> None:
    """A writer killed before its rename leaves a draft; the next writer clears it."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > older_than:
                draft.unlink()
