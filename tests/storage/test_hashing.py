"""Checksums of files, and their cache."""

import os
from pathlib import Path

from cosmotension.storage import hashing


def test_a_large_file_that_keeps_its_size_and_date_is_read_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hashing, "_LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(hashing, "_TIMESTAMP_RESOLUTION_SECONDS", -1)
    monkeypatch.setattr(hashing, "_state_directory", tmp_path)
    (path := Path("table")).write_text("1")
    before, status = hashing.compute_checksum(path), path.stat()
    assert hashing.compute_checksum(path) == before
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("2")
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert hashing.compute_checksum(path) != before
