"""Marks and labels files: `--marks FILE` brings marks in, and `--labels DIR` reads them as labels."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vidsum_core.archive.labels import Label, LabelFiles, past_declared_end
from vidsum_core.archive.manifest import read_manifest
from vidsum_core.archive.matching import VideoIndex
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.table import refuse_rows
from vidsum_core.editing.marks import NO_MARKS, Marks
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.stored_marks import MARKS_FOLDER, marked_contents, read_marks
from vidsum_core.store.store import Store


def read_marks_file(
    path: Path, videos: Sequence[FoundVideo], store: Store, skips_others: bool = False
) -> dict[str, Marks]:
    """By content. As with labels, a shorter row is an exception to a longer one, and of equals the later wins.

    A row for a video that is not among `videos` is refused, unless `skips_others` and some row is for one.
    """
    files = LabelFiles.read([path])
    if not files.labels and not files.problems:
        raise VidsumError(f"there are no marks in {path}: write keep or drop in the score column")
    index, problems, unmatched = VideoIndex(videos, files.places), files.problems, []
    matched: dict[str, FoundVideo] = {}
    for name, place in files.places.items():
        try:
            matched[name] = index.find(name)
        except VidsumError as error:
            unmatched.append(f"{place}: {error}")
    problems += [] if skips_others and matched else unmatched
    labels_of: dict[FoundVideo, list[Label]] = {}
    for label in sorted(files.labels, key=Label.precedence):
        if label.score not in (0, 1):
            problems.append(f"{label.place}: score {label.score:g} must be keep or drop, or 1 or 0")
        elif label.video in matched:
            labels_of.setdefault(matched[label.video], []).append(label)
    refuse_rows(problems + [each for item in labels_of.items() for each in past_declared_end(*item)])
    marks: dict[str, Marks] = {}
    for video, labels in labels_of.items():
        content = store.content_of(video.file, video.stamp)
        for label in labels:
            marks[content] = marks.get(content, NO_MARKS).marked(
                label.start_seconds, label.end_seconds, "keep" if label.score else "drop"
            )
    return marks


def marks_as_labels(out: Path, videos: Sequence[FoundVideo], store: Store) -> Iterator[Label]:
    """The marks of an output folder, each for the video that now has its content, whatever its name."""
    sought = marked_contents(out)
    likely = {row.path for row in read_manifest(out).values() if row.content in sought} if sought else set()
    # Videos whose content is known go first, so that the archive is read only for one that has moved.
    for video in sorted(
        videos if sought else (),
        key=lambda video: (not store.known_content(video.file, video.stamp), video.source not in likely),
    ):
        with suppress(OSError):
            if sought and (content := store.content_of(video.file, video.stamp)) in sought:
                sought.remove(content)
                for mark in read_marks(out, content).ranges:
                    span, place = (mark.start_seconds, mark.end_seconds), f"{MARKS_FOLDER}/{content}.json"
                    score = float(mark.verdict == "keep")
                    yield Label(video.source, *span, score, "", place, is_verdict=True, file_number=1 << 30)
