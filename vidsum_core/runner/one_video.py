"""`vidsum_core.summarize`: one video, from Python, with no server."""

import warnings
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from vidsum_core.archive.discovery import find_videos
from vidsum_core.archive.manifest import read_manifest
from vidsum_core.archive.marks_file import read_marks_file
from vidsum_core.archive.plan import plan_archive
from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.summary import Summary
from vidsum_core.job import Job, Setup
from vidsum_core.media.source import FoundVideo, SourceFile
from vidsum_core.outputs.record import SUMMARY_NAME
from vidsum_core.pipeline import summarize_video
from vidsum_core.runner.local import this_process
from vidsum_core.runner.run import Run
from vidsum_core.runner.work import TimedStages
from vidsum_core.scoring.choice import nowhere_note
from vidsum_core.settings import ArchiveOptions, SummaryOptions


def summarize(
    path: str | Path,
    budget: str = "15%",
    *,
    out: str | Path | None = None,
    marks: str | Path | None = None,
    **settings: Any,
) -> Summary:
    """Choose the parts of one video. With `out`, also write there all that the command would.

    `marks` is a CSV of the ranges to keep and to drop.
    `settings` are those of `vidsum summarize`, such as `model="my-model"` or `video=False`.
    Anything that the caller can put right raises `VidsumError`.
    """
    options = SummaryOptions.checked(
        budget=budget, marks=marks, **{k: str(v) if k.endswith("model") else v for k, v in settings.items()}
    )
    video = _one_video(path)
    if out is None:
        setup = Setup.of(options)
        if options.marks:
            setup.new_marks.update(read_marks_file(options.marks, [video], setup.store, skips_others=True))
        summary = summarize_video(Job(video, setup), TimedStages())
        if summary.is_over_budget:
            warnings.warn("the kept ranges exceed the budget, so only they are shown", stacklevel=2)
        if summary.subject_seconds == 0:
            warnings.warn(nowhere_note(options), stacklevel=2)
        return summary
    folder = Path(out).expanduser().resolve()
    run = Run(
        plan_archive(
            ArchiveOptions.model_construct(**dict(options), source=str(path), out=folder, retry_failed=True)
        )
    )
    if failed := run.work(this_process).failed:
        raise VidsumError(failed[0].error)
    for note in run.notes():
        warnings.warn(note, stacklevel=2)
    name = next(
        name
        for name, row in read_manifest(folder).items()
        if row.path == video.source and not row.source_gone
    )
    try:
        return Summary.read(folder / name / SUMMARY_NAME)
    except ValidationError:
        raise VidsumError(f"{folder / name / SUMMARY_NAME} is spoilt: delete it, and run again") from None


def _one_video(path: str | Path) -> FoundVideo:
    if isinstance(path, list | tuple):
        raise VidsumError("this takes one video: call it for each, or use `vidsum summarize`")
    videos = [] if Path(path).is_dir() else find_videos([path])
    if len(videos) != 1:
        raise VidsumError(f"{SourceFile.of(path)} is a folder: name one video, or use `vidsum summarize`")
    return videos[0]
