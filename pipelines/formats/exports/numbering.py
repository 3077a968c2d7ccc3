"""Track ids for formats that have room for only so many."""

from pipelines.errors import Failure
from pipelines.formats.exports.destination import Destination
from pipelines.formats.exports.selection import Selection
from pipelines.formats.spreadsheet import write_table

KEY_FILE = "ids.csv"


def key_files(selection: Selection, highest: int) -> list[str]:
    """The table of who is who, if `number_tracks` will need one."""
    return [] if all(1 <= track <= highest for track in selection.track_ids) else [KEY_FILE]


def number_tracks(selection: Selection, destination: Destination, highest: int) -> dict[int, int]:
    """Each track's own id if all of them fit; otherwise numbers from 1, with a table that says who is who."""
    ids = selection.track_ids
    if not key_files(selection, highest):
        return {track: track for track in ids}
    if len(ids) > highest:
        raise Failure(
            f"this format holds {highest:,} tracks, and these frames have {len(ids):,}: "
            "export them in parts, with --first and --last"
        )
    numbers = {track: number for number, track in enumerate(ids, 1)}
    key = destination.path(KEY_FILE)
    write_table(key, ("track", "number"), numbers.items())
    selection.notes.append(
        f"This format's ids end at {highest:,}, so tracks were renumbered: see {key.name}."
    )
    return numbers
