"""Users' text, made harmless for the place where it is shown."""

import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = re.compile(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])")
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\n]))(?=[\s"]*[=+\-@＝＋－＠])""")
_AUTOLINK = re.compile(r"(?<=:)(?=//)|(?<=www)(?=\.)|(?<=@)(?=\w)", re.IGNORECASE)


def printable(text: str) -> str:
    """Text with its control characters spelled out, so that no escape sequence reaches a terminal."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def json_text(encoded: bytes) -> str:
    """JSON with the control characters that it allows in a string escaped too."""
    text = encoded.decode()
    if text.isascii() and "\x7f" not in text:
        return text
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def cell(text: str) -> str:
    """Text that a spreadsheet does not take for a formula, whichever separator it splits a line at."""
    return _FORMULA.sub(r"\g<0>'", printable(text))


def markdown(text: str) -> str:
    """One line that Markdown shows as it is: no link, image, tag, mention or table cell."""
    return _AUTOLINK.sub("\N{WORD JOINER}", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))
