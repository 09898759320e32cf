"""The sizes and times past which input is refused. docs/files.md lists them."""

MAX_FILE_BYTES = 512 * 2**20
"""Also of what a compressed file or a workbook unpacks to."""
MAX_RECORD_CHARS = 16 * 2**20
"""One JSON record, or one cell of a table."""
MAX_SHEET_CELLS = 5_000_000
MAX_REPLY_CHARS = 2**20
"""The answer plus its claims, which every pattern has to search."""
MAX_PATTERN_CHARS = 10_000
PATTERN_SECONDS = 1.0
