"""Which folder holds a video's results. No two sources share one, and none is a folder of the user's."""

from collections.abc import Container
from itertools import count
from pathlib import Path

from vidsum_core.base.atomic import UNFINISHED_PATTERN
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.urls import is_url
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.record import LOCK_NAME, Record, read_record


def find_folder(
    out: Path, video: FoundVideo, earlier: str | None = None, taken: Container[str] = ()
) -> tuple[str, Record | None]:
    """The folder, relative to `out`, and its record if it has one. `earlier` is where it was last seen."""
    source = video.source
    if earlier and (record := read_record(out / earlier)) and record.source == source:
        return earlier, record
    name = "/".join("_" if part == ".." else part for part in video.name.split("/") if part)
    for number in count(1):
        folder = name if number == 1 else f"{name} ({number})"
        if folder in taken:
            continue
        record = read_record(out / folder)
        if (record.source == source or _has_moved(record, video)) if record else _is_free(out / folder):
            return folder, record
    raise AssertionError


def claim_folder(out: Path, video: FoundVideo, planned: str) -> str:
    """The planned folder, unless another run has taken it since."""
    with locked(out / LOCK_NAME):
        folder, record = (planned, None) if _is_free(out / planned) else find_folder(out, video, planned)
        if record is None or record.source != video.source:
            fields = {"source": video.source, "stamp": None, "failure_key": None, "row": None}
            (record or Record(source=video.source)).model_copy(update=fields).write(out / folder)
    return folder


def _is_free(path: Path) -> bool:
    if not path.is_dir():
        return not path.exists() and not path.is_symlink()
    return all(entry.match(UNFINISHED_PATTERN) or entry.name == LOCK_NAME for entry in path.iterdir())


def _has_moved(record: Record, video: FoundVideo) -> bool:
    """The same file under the same name, and gone from where it was: the archive has a new place."""
    return (
        record.stamp is not None
        and record.stamp.size_bytes == video.stamp.size_bytes
        and not is_url(record.source)
        and not Path(record.source).exists()
        and record.content == video.file.content_hash()
    )
