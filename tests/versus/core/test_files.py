import os

import pytest

from versus.core.files import write_atomically


def test_the_mode_and_a_symbolic_link_are_kept(tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(mode=0o640)
    link.symlink_to(real)
    write_atomically(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    path = tmp_path / "rates.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_writer_frozen_after_its_last_check_cannot_replace_its_successors_file(tmp_path):
    path = tmp_path / "rates.json"

    def frozen_while_another_writes():
        if list(tmp_path.glob(".*.tmp")):
            write_atomically(path, "newer", guard=lambda: None)

    with pytest.raises(FileNotFoundError):
        write_atomically(path, "older", guard=frozen_while_another_writes)
    assert path.read_text() == "newer"
