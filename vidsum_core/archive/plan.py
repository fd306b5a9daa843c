"""What a run has to do. Planning changes nothing. It reads a video only to tell whether it has moved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vidsum_core.archive.discovery import find_videos
from vidsum_core.archive.folders import find_folder
from vidsum_core.archive.manifest import PAGE_NAME, read_manifest
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import without_credentials
from vidsum_core.job import METHOD, Job, Setup
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.record import Row
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import ArchiveOptions, FeatureOptions, SourceOptions
from vidsum_core.store.store import Entry


@dataclass
class Plan:
    setup: Setup
    jobs: list[Job] = field(default_factory=list)
    reused: int = 0
    outdated: int = 0  # of the reused: made by an earlier method
    reused_partial: list[Row] = field(default_factory=list)
    known_failures: list[Row] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # settled folders that the manifest lags behind
    notices: list[str] = field(default_factory=list)

    @cached_property
    def needs_backbone(self) -> bool:
        return any(self.needs_analysis(job.video) for job in self.jobs)

    def needs_analysis(self, video: FoundVideo) -> bool:
        """True also for a renamed file, which is known only once it is read."""
        content = self.setup.store.known_content(video.file, video.stamp)
        return content is None or not Entry(self.setup.store, self.setup.model.space, content).is_analysed()


def plan_archive(options: ArchiveOptions, registry: Registry | None = None) -> Plan:
    """The command, the flow and `vidsum_core.summarize` all start here."""
    setup = Setup.of(options, options.out, registry)
    plan = Plan(setup, notices=list(setup.notes))
    _sort_out(plan, options.out, _videos(options, plan), options.retry_failed or options.redo)
    return plan


def plan_extraction(options: FeatureOptions, sources: SourceOptions | Sequence[FoundVideo]) -> Plan:
    """For a run that only fills the store."""
    plan = Plan(Setup.of(FeatureOptions(**options.model_dump(include=set(FeatureOptions.model_fields)))))
    videos = _videos(sources, plan) if isinstance(sources, SourceOptions) else sources
    plan.jobs = [Job(video, plan.setup) for video in videos if plan.needs_analysis(video)]
    plan.reused = len(videos) - len(plan.jobs)
    return plan


def _videos(options: SourceOptions, plan: Plan) -> list[FoundVideo]:
    videos = find_videos(options.sources, options.include, options.exclude, plan.notices.append)
    if not videos:
        patterns = " that match the patterns" if options.include or options.exclude else ""
        where = without_credentials(", ".join(options.sources))
        raise VidsumError("; ".join([f"there are no videos{patterns} in {where}", *plan.notices[:3]]))
    return videos


def _sort_out(plan: Plan, out: Path, videos: list[FoundVideo], retry_failed: bool) -> None:
    if out.exists() and not out.is_dir():
        raise VidsumError(f"{out} is a file: --out must name a folder")
    listed = read_manifest(out)
    has_page = (out / PAGE_NAME).exists()
    earlier = {row.path: folder for folder, row in listed.items()}
    taken: set[str] = set()
    for video in videos:
        folder, record = find_folder(out, video, earlier.get(video.source), taken)
        taken.add(folder)
        job = Job(video, plan.setup, folder)
        if record is None or record.row is None or record.source != video.source:
            plan.jobs.append(job)
            continue
        if job.is_finished(record, video.stamp):
            plan.reused += 1
            plan.outdated += record.method < METHOD
            plan.reused_partial += [record.row] * (record.row.status == "partial")
        elif (
            record.stamp == video.stamp and record.failure_key == plan.setup.failure_key and not retry_failed
        ):
            plan.known_failures.append(record.row)
        else:
            plan.jobs.append(job)
        if listed.get(folder) != record.row or not has_page:
            plan.unlisted.append(folder)
