"""One video, from Python, with no server."""

from pathlib import Path
from typing import Any

from vidsum_core.archive import stages
from vidsum_core.archive.discovery import FoundVideo, find_videos
from vidsum_core.archive.folders import claim_folder, find_folder
from vidsum_core.archive.job import Job, Setup
from vidsum_core.archive.manifest import read_manifest, update_manifest
from vidsum_core.archive.record import SUMMARY_NAME
from vidsum_core.archive.video_work import work_on
from vidsum_core.errors import VidsumError
from vidsum_core.features.analyse import stored_analysis
from vidsum_core.features.analysis import Analysis
from vidsum_core.machine import Share
from vidsum_core.scoring.choice import choose_model
from vidsum_core.settings import FeatureOptions, SummaryOptions
from vidsum_core.summary import Summary
from vidsum_core.video.source import SourceFile


def summarize(
    path: str | Path, budget: str = "15%", *, out: str | Path | None = None, **settings: Any
) -> Summary:
    """Choose the parts of one video. With `out`, also write there all that the command would.

    `settings` are those of `vidsum summarize`, such as `model="my-model"` or `video=False`.
    Anything that the caller can put right raises `VidsumError`.
    """
    options = SummaryOptions.checked(
        budget=budget, **{k: str(v) if k == "model" else v for k, v in settings.items()}
    )
    folder = None if out is None else Path(out).expanduser().resolve()
    setup = Setup(options, choose_model(options.model, options), folder)
    video = _one_video(path)
    if folder is None:
        job = Job(video, setup)
        return stages.select_summary(job, stages.extract_features(job))
    earlier = next((name for name, row in read_manifest(folder).items() if row.path == video.source), None)
    job = Job(video, setup, claim_folder(folder, video, find_folder(folder, video, earlier)[0]))
    row = work_on(job).row
    update_manifest(folder, {job.folder: row})
    if row.status == "failed":
        raise VidsumError(row.error)
    return Summary.read(job.path / SUMMARY_NAME)


def analyse(source: str | Path | SourceFile, options: FeatureOptions) -> Analysis:
    """A video's features and what goes with them, through the store."""
    return stored_analysis(SourceFile.of(source), options.feature_space(), options, Share())[1]


def _one_video(path: str | Path) -> FoundVideo:
    if isinstance(path, list | tuple):
        raise VidsumError("this takes one video: call it for each, or use `vidsum summarize`")
    videos = [] if Path(path).is_dir() else find_videos([path])
    if len(videos) != 1:
        raise VidsumError(f"{SourceFile.of(path)} is a folder: name one video, or use `vidsum summarize`")
    return videos[0]
