"""Hashes that are the same on every machine. Stored locks and receipts depend on them."""

import hashlib
from pathlib import Path

import msgspec


def digest(value: object) -> str:
    """The SHA-256 of a value's compact JSON, with keys sorted."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def file_digest(path: Path) -> str:
    """The SHA-256 of a file. As in git, one with no NUL byte is text, and its CRLF is read as LF."""
    content = path.read_bytes()
    return hashlib.sha256(content if b"\0" in content else content.replace(b"\r\n", b"\n")).hexdigest()
