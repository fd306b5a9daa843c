"""The stages of one video. They pass references to the store, never arrays."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from vidsum_core.archive.faults import explained
from vidsum_core.archive.job import Job
from vidsum_core.archive.record import SUMMARY_NAME, Record
from vidsum_core.atomic import atomic_path, write_atomically
from vidsum_core.errors import PassingError
from vidsum_core.exports.files import export_files
from vidsum_core.features.analyse import check_unchanged, stored_analysis
from vidsum_core.features.analysis import Analysis
from vidsum_core.features.parquet import read_analysis
from vidsum_core.features.store import Entry
from vidsum_core.heartbeat import beat, pause
from vidsum_core.keys import key_of
from vidsum_core.render.copy import copy_parts, copy_suffix
from vidsum_core.render.encode import encode_parts
from vidsum_core.render.storyboard_stills import decoded_stills, still_seconds, storyboard_stills
from vidsum_core.report.video_files import report_files
from vidsum_core.selection.summarize import stored_scores, summary_of
from vidsum_core.summary import Summary
from vidsum_core.text import precise_clock

_VIDEO_NAMES = ("summary.mp4", "summary.mkv")
_KEYFRAME_PREFIX = "keyframe-"


@explained
def extract_features(job: Job) -> Entry:
    """Decode, subsample and run the backbone, unless the store has the result."""
    return stored_analysis(job.video.file, job.setup.model.space, job.setup.options, job.share)[0]


@explained
def select_summary(job: Job, entry: Entry) -> Summary:
    """Cut shots, score them, and choose within the budget."""
    pause()
    return summary_of(job.video.source, entry, _analysis(entry), job.setup.model, job.setup.options)


@explained
def render_summary(job: Job, entry: Entry, summary: Summary) -> None:
    """Write the video and the keyframes. Those in place stay if they show the same parts."""
    beat()
    options, source, folder, record = job.setup.options, job.video.file, job.path, job.record()
    spans = [(part.start_seconds, part.end_seconds) for part in summary.segments]
    key = key_of(entry.content, spans, options.lossless)
    kept = [
        name for name in _rendered(record) if record.render_key == key and record.are_whole(folder, [name])
    ]
    written: list[str] = []
    analysis = cache(lambda: _analysis(entry))  # not read at all if nothing is to be written
    with ExitStack() as renames:

        def unfinished(name: str) -> Path:
            record.check_free(folder, [name])
            written.append(name)
            return renames.enter_context(atomic_path(folder / name))

        stamp = source.stamp()
        if options.video and set(kept).isdisjoint(_VIDEO_NAMES):
            if options.lossless:
                copy_parts(source, summary.segments, unfinished("summary" + copy_suffix(source)))
            else:
                encode_parts(
                    source, analysis(), summary.segments, unfinished("summary.mp4"), job.share.threads
                )
        if options.keyframes:
            times = [
                time
                for time in still_seconds(entry, analysis(), summary.segments)
                if _keyframe_name(time) not in kept
            ]
            for still in decoded_stills(source, analysis(), times) if times else ():
                unfinished(_keyframe_name(still.time_seconds)).write_bytes(still.jpeg)
        check_unchanged(source, stamp)
        # The earlier results were whole until here, whatever went wrong.
        record.reopen(folder, entry.content)
        record.remove(folder, [name for name in _rendered(record) if name not in kept])
        record.render_key = key
        record.reserve(folder, written)
    record.note_sizes(folder, written)
    record.write(folder)


@explained
def write_report(job: Job, entry: Entry, summary: Summary) -> None:
    """Write the page, the storyboard and the exports, and summary.json last."""
    pause()
    analysis, folder, record = _analysis(entry), job.path, job.record()
    files = export_files(summary, analysis.info, job.setup.options.export_formats)
    stills = storyboard_stills(job.video.file, entry, analysis, summary.segments)
    pause()
    files |= report_files(
        summary,
        analysis.info,
        job.video.name,
        job.folder,
        analysis.features.times_seconds,
        stored_scores(entry, analysis, job.setup.model),
        stills,
        next((name for name in _VIDEO_NAMES if name in record.files), None),
        list(files),
    )
    files[SUMMARY_NAME] = summary.model_dump_json(indent=1).encode()
    record.remove(folder, list(record.files.keys() - {*files, *_rendered(record)}))
    record.reserve(folder, list(files))
    for name, content in files.items():
        write_atomically(folder / name, content)
    record.note_sizes(folder, list(files))
    record.write(folder)


@dataclass(frozen=True)
class Stages:
    """The flows put Prefect tasks in these places."""

    extract: Callable[[Job], Entry] = extract_features
    select: Callable[[Job, Entry], Summary] = select_summary
    render: Callable[[Job, Entry, Summary], None] = render_summary
    report: Callable[[Job, Entry, Summary], None] = write_report


def _analysis(entry: Entry) -> Analysis:
    if analysis := read_analysis(entry.features_path):
        return analysis
    raise PassingError("its features vanished from the store")


def _rendered(record: Record) -> list[str]:
    return [name for name in record.files if name in _VIDEO_NAMES or name.startswith(_KEYFRAME_PREFIX)]


def _keyframe_name(seconds: float) -> str:
    return _KEYFRAME_PREFIX + "{}h{}m{}s.jpg".format(*precise_clock(seconds))
