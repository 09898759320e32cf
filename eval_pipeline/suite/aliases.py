"""Rows with other tools' columns, under the names used here."""

from collections.abc import Iterable

from eval_pipeline.suite.names import ALIASES
from eval_pipeline.suite.rows import Row

# A second column for one of these could be the real one. Beside any other field, it is just an unknown field.
_NO_RIVALS = ("question", "answer")


def with_own_names(row: Row, fields: Iterable[str]) -> Row:
    """The row with each of these fields under its own name, or an error if two columns could be one of them."""
    for field in fields:
        if row.fields.keys().isdisjoint(ALIASES[field]) or field in row.reading.columns:
            continue
        if field in row.fields and field not in _NO_RIVALS:
            continue
        names = [name for name in (field, *ALIASES[field]) if name in row.fields]
        given = [name for name in names if row.get(name) is not None] or names
        for rival in given[1:]:
            if row.fields[rival] != row.fields[given[0]]:
                raise row.error(
                    f'"{given[0]}" and "{rival}" could each be the {field}. Choose with the setting'
                    f' columns = {{ {field} = "{given[0]}" }} (--column {field}={given[0]} on the command line).'
                )
        value = row.fields[given[0]]
        if given[0] == "retrieval_context" and isinstance(value, str) and value.strip()[:1] not in ("", "["):
            value = value.split("|")  # as DeepEval joins them in a CSV
        row = row.with_fields({name: kept for name, kept in row.fields.items() if name not in names} | {field: value})
    return row
