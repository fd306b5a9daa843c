"""The search box: moments with their stills."""

from typing import Any

from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.marks import Marks
from vidsum_core.editor.background import OnProgress
from vidsum_core.editor.options import OpenOptions
from vidsum_core.finding.moment import Moment
from vidsum_core.finding.options import SearchOptions
from vidsum_core.finding.query import search
from vidsum_core.finding.videos import Video, videos_in
from vidsum_core.outputs.pages.player_page import inline_stills
from vidsum_core.outputs.record import read_record, store_of
from vidsum_core.outputs.stored_marks import read_marks
from vidsum_core.store.stills import nearest_still

_HITS = 24
_LONGEST_KEPT_SECONDS = 8.0  # a hit may last for minutes, and would then take a reel's whole budget


def hits(
    options: OpenOptions, text: str | None, like: tuple[str, float] | None, on_progress: OnProgress
) -> list[dict[str, Any]]:
    """`like` is a folder of results and a time, so that a page can name no file."""
    videos = {video.folder: video for video in videos_in(options.folder)}
    if like and like[0] not in videos:
        raise VidsumError(f"there is no video {like[0]} in this folder")
    record = next((read_record(options.folder / name) for name in videos), None)
    asked = SearchOptions.checked(
        folder=options.folder,
        text=text,
        like=like and f"{videos[like[0]].source}@{like[1]:.3f}",
        limit=_HITS,
        store=store_of(record.options if record else None, options.store),
        image_text_model=options.image_text_model,
    )
    found = search(**dict(asked), on_progress=on_progress)
    return [_hit(moment, videos[moment.folder], asked) for moment in found if moment.folder in videos]


def _hit(moment: Moment, video: Video, asked: SearchOptions) -> dict[str, Any]:
    still = nearest_still(video.entry(asked).stills_path, moment.still_seconds)
    start, end = moment.start_seconds, moment.end_seconds
    if not moment.said and end - start > _LONGEST_KEPT_SECONDS:
        start = max(min(moment.still_seconds - _LONGEST_KEPT_SECONDS / 2, end - _LONGEST_KEPT_SECONDS), start)
        end = start + _LONGEST_KEPT_SECONDS
    marks: Marks = read_marks(asked.folder, video.content)
    return {
        "page": moment.folder,
        "start": start,
        "end": end,
        "seconds": moment.still_seconds,
        "said": moment.said,
        "picture": still and inline_stills([still])[0][1],
        "isKept": marks.keep(start, end) == marks,
    }
