"""What a run has to do. Planning reads no video and changes nothing."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vidsum_core.archive.discovery import FoundVideo, find_videos
from vidsum_core.archive.folders import find_folder
from vidsum_core.archive.job import Job, Setup
from vidsum_core.archive.manifest import PAGE_NAME, read_manifest
from vidsum_core.archive.row import Row
from vidsum_core.archive.video_work import is_finished
from vidsum_core.errors import VidsumError
from vidsum_core.features.store import Entry, known_content
from vidsum_core.scoring.choice import ModelChoice, choose_model
from vidsum_core.settings import ArchiveOptions, ExtractOptions, FeatureOptions, SourceOptions, SummaryOptions
from vidsum_core.video.source import without_credentials


@dataclass
class Plan:
    setup: Setup
    jobs: list[Job] = field(default_factory=list)
    reused: int = 0
    reused_partial: list[Row] = field(default_factory=list)
    known_failures: list[Row] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)  # settled folders that the manifest lags behind
    notices: list[str] = field(default_factory=list)

    @cached_property
    def needs_backbone(self) -> bool:
        return any(self.needs_analysis(job.video) for job in self.jobs)

    def needs_analysis(self, video: FoundVideo) -> bool:
        """True also for a renamed file, which is known only once it is read."""
        store = self.setup.options.store_folder
        content = known_content(store, video.file, video.stamp)
        return content is None or not Entry(store, self.setup.model.space, content).features_path.exists()


def plan_archive(options: ArchiveOptions, model: ModelChoice) -> Plan:
    plan = Plan(Setup(_summary_options(options), model, options.out))
    _sort_out(plan, options.out, _videos(options, plan), options.retry_failed)
    return plan


def plan_extraction(options: ExtractOptions) -> Plan:
    plan = Plan(Setup(_summary_options(options), choose_model("salience", options), None))
    videos = _videos(options, plan)
    plan.jobs = [Job(video, plan.setup) for video in videos if plan.needs_analysis(video)]
    plan.reused = len(videos) - len(plan.jobs)
    return plan


def _summary_options(options: FeatureOptions) -> SummaryOptions:
    """Without the sources, which may be many and may hold credentials, and with the store that this machine means."""
    fields = options.model_dump(include=SummaryOptions.model_fields.keys() - {"model"})
    return SummaryOptions.checked(**fields | {"store": options.store_folder})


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
        if is_finished(job, record, video.stamp):
            plan.reused += 1
            plan.reused_partial += [record.row] * (record.row.status == "partial")
        elif (
            record.stamp == video.stamp and record.failure_key == plan.setup.failure_key and not retry_failed
        ):
            plan.known_failures.append(record.row)
        else:
            plan.jobs.append(job)
        if listed.get(folder) != record.row or not has_page:
            plan.unlisted.append(folder)
