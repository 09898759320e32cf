"""The rows of a pandas DataFrame."""

from typing import TYPE_CHECKING, Any

from eval_pipeline.model.errors import BadInput
from eval_pipeline.model.suite import Reading
from eval_pipeline.suite.names import repeat_in
from eval_pipeline.suite.rows import Row, as_rows

if TYPE_CHECKING:
    import pandas as pd


def frame_rows(frame: "pd.DataFrame", reading: Reading) -> list[Row]:
    """Numbered from 1. A named index is a column, and a missing value is an absent field."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    if problem := repeat_in(frame.columns):
        raise BadInput(problem)
    frame = frame.convert_dtypes()  # or the id 7 would be 7.0 where another one is missing
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return as_rows(enumerate(map(_plain, records), 1), None, reading)


def _plain(value: Any) -> Any:
    """Python's own types for NumPy's."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
