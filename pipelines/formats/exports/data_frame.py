"""The rows of the `csv` export, for pandas."""

from typing import TYPE_CHECKING

from pipelines.errors import Failure
from pipelines.formats.exports.csv import HEADER, columns
from pipelines.formats.exports.selection import Selection
from pipelines.formats.reader import Run

if TYPE_CHECKING:
    import pandas


def data_frame(run: Run) -> "pandas.DataFrame":
    """A column can have only one offset, so clock times that span a change to summer time are in UTC."""
    try:
        import pandas
    except ImportError:
        raise Failure("to_pandas needs pandas: install it, or Snaketrack with its extra `pandas`") from None
    whole = columns(Selection(run, range(run.frame_count)), slice(None))
    table = pandas.DataFrame(dict(zip(HEADER, whole, strict=True)))
    offsets = {clock[-len("+00:00") :] for clock in table["clock"].dropna().unique()}
    table["clock"] = pandas.to_datetime(table["clock"], format="ISO8601", utc=len(offsets) != 1)
    return table
