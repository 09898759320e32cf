"""The contents of a file, or a message that says why not."""

import gzip
import re
import zlib
from pathlib import Path

from eval_pipeline.model.errors import BadInput
from eval_pipeline.suite.limits import MAX_FILE_BYTES


def kind_of(path: Path) -> str:
    """The suffix that names a file's format: `.json` for `dev.JSON.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise BadInput(f"this holds more than {MAX_FILE_BYTES >> 20} MB, which is the limit. Split it.", path)


def read_bytes(path: Path) -> bytes:
    """A file's bytes, unpacked if its name ends in `.gz`."""
    try:
        check_size(path.stat().st_size, path)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput("this is not a whole gzip file. Pack or copy it again.", path) from None
    except OSError as error:
        raise BadInput(f"cannot be read ({error.strerror}). Check the path.", path) from None
    check_size(len(content), path)
    return content


def unfenced(text: str) -> str:
    """A text less the Markdown code fence that came with it out of a chat. Its lines keep their numbers."""
    fenced = re.fullmatch(r"```\w* *(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] if fenced else text


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with no byte-order mark and with LF line ends."""
    try:
        text = read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput("this is not UTF-8 text. Save the file again as UTF-8.", path, line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
