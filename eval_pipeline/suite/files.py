"""Text from a file, or a message that says why not."""

from pathlib import Path

from eval_pipeline.model.errors import BadInput


def read_text(path: Path) -> str:
    """A UTF-8 file's text, with no byte-order mark and with LF line ends."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot be read ({error.strerror}). Check the path.", path) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput("this is not UTF-8 text. Save the file again as UTF-8.", path, line) from None
