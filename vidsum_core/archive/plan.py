"""What a run has to do. Planning changes nothing. It reads no video."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from vidsum_core.archive.discovery import Search, search
from vidsum_core.archive.folders import find_folder
from vidsum_core.archive.manifest import PAGE_NAME, listed_row, read_manifest
from vidsum_core.archive.marks_file import read_marks_file
from vidsum_core.archive.survey import unlisted_rows, unvisited_rows
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.base.urls import is_url, without_credentials
from vidsum_core.job import METHOD, Job, Setup
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.record import ERROR_NAME, Record, Row, is_made_again, read_record
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import ArchiveOptions, FeatureOptions, OutOptions, ReelOptions, SourceOptions


@dataclass
class Plan:
    setup: Setup
    jobs: list[Job] = field(default_factory=list)
    reused: int = 0
    outdated: int = 0  # of the reused: made by an earlier method
    without_subject: list[str] = field(default_factory=list)  # reused folders
    reused_partial: list[Row] = field(default_factory=list)
    known_failures: list[Row] = field(default_factory=list)
    unlisted: dict[str, Row | None] = field(default_factory=dict)  # folders that the manifest is wrong about
    orphans: list[str] = field(
        default_factory=list
    )  # folders whose source is gone, and may have been renamed
    replacing: list[str] = field(default_factory=list)  # what will become of earlier results
    edited: list[str] = field(default_factory=list)  # results that the user has changed
    copied: list[Path] = field(default_factory=list)  # folders whose files are unchanged, but have new times
    not_taken: str | None = None  # a line on the files that are not videos
    notices: list[str] = field(default_factory=list)

    @cached_property
    def needs_backbone(self) -> bool:
        return any(self.needs_analysis(job.video) for job in self.jobs)

    def lacks_views(self, video: FoundVideo) -> bool:
        setup = self.setup
        return setup.options.needs_views and setup.lacks_views(
            setup.store.known_content(video.file, video.stamp)
        )

    def needs_analysis(self, video: FoundVideo) -> bool:
        """True also for a renamed file, which is known only once it is read."""
        return not self.setup.is_analysed(self.setup.store.known_content(video.file, video.stamp))


def plan_archive(options: ArchiveOptions, registry: Registry | None = None) -> Plan:
    """The command, the flow and `vidsum_core.summarize` all start here."""
    setup = Setup.of(options, options.out, registry)
    plan = Plan(setup, notices=list(setup.notes))
    _sort_out(plan, options, _videos_and_marks(options, plan))
    return plan


def plan_reel(options: ReelOptions, registry: Registry | None = None) -> tuple[Plan, list[FoundVideo]]:
    """The plan only fills the store. The videos are all that the reel is chosen from."""
    setup = Setup.of(options, options.out, registry)
    plan = Plan(replace(setup, out=None), notices=list(setup.notes))
    videos = _videos_and_marks(options, plan).videos
    return _with_analyses(plan, videos), videos


def plan_extraction(options: FeatureOptions, sources: SourceOptions | Sequence[FoundVideo]) -> Plan:
    """For a run that only fills the store."""
    plan = Plan(Setup.of(FeatureOptions(**options.model_dump(include=set(FeatureOptions.model_fields)))))
    videos = _search(sources, plan).videos if isinstance(sources, SourceOptions) else sources
    return _with_analyses(plan, videos)


def _with_analyses(plan: Plan, videos: Sequence[FoundVideo]) -> Plan:
    plan.jobs = [
        Job(video, plan.setup)
        for video in videos
        if plan.needs_analysis(video) or plan.lacks_views(video) or plan.setup.options.transcribe
    ]
    plan.reused = len(videos) - len(plan.jobs)
    return plan


def _videos_and_marks(options: OutOptions, plan: Plan) -> Search:
    if options.out.exists() and not options.out.is_dir():
        raise VidsumError(f"{options.out} is a file: --out must name a folder")
    found, setup = _search(options, plan), plan.setup
    if options.marks:
        is_a_selection = bool(options.include or options.exclude) or len(found.videos) == 1
        setup.new_marks.update(read_marks_file(options.marks, found.videos, setup.store, is_a_selection))
    return found


def _search(options: SourceOptions, plan: Plan) -> Search:
    found = search(options.sources, options.include, options.exclude)
    plan.notices += found.notices
    plan.not_taken = found.not_taken()
    if not found.videos:
        patterns = " that match the patterns" if options.include or options.exclude else ""
        where = without_credentials(", ".join(options.sources))
        reasons = "; ".join([f"there are no videos{patterns} in {where}", *plan.notices[:3]])
        raise VidsumError(". ".join(filter(None, [reasons, plan.not_taken])))
    return found


def _sort_out(plan: Plan, options: ArchiveOptions, found: Search) -> None:
    out, listed = options.out, read_manifest(options.out)
    rows = listed | unlisted_rows(out, listed)
    if not (out / PAGE_NAME).exists():
        listed = {}
    earlier = {
        row.path: folder for folder, row in sorted(rows.items(), key=lambda item: not item[1].source_gone)
    }
    taken: dict[str, Record | None] = {}
    for video in found.videos:
        folder, record = find_folder(out, video, earlier.get(video.source), taken)
        job = Job(video, plan.setup, folder)
        if record and record.row and _is_settled(plan, job, record, options.retry_failed or options.redo):
            taken[folder] = None
            row = listed.get(folder)
            if not row or row.model_copy(update={"duplicate_of": None}) != listed_row(folder, record, False):
                plan.unlisted[folder] = None
        else:
            taken[folder] = record
            plan.jobs.append(job)
    others = {folder: row for folder, row in rows.items() if folder not in taken}
    now = unvisited_rows(out, others, found, [url for url in options.sources if is_url(url)])
    plan.unlisted |= {folder: row for folder, row in now.items() if row is None or row != listed.get(folder)}
    plan.orphans = [folder for folder, row in now.items() if row and row.source_gone]
    if plan.jobs:
        _mark_unidentified(plan, out, taken)


def _is_settled(plan: Plan, job: Job, record: Record, retry_failed: bool) -> bool:
    """Whether there is nothing to do for this video. If so, the plan counts it."""
    assert record.row is not None
    if job.was_finished(record, job.video.stamp) and (touched := record.touched(job.path)) is not None:
        edited = record.edited(job.path) if touched else []
        plan.edited += [f"{job.folder}/{name}" for name in edited]
        plan.copied += [job.path] * (edited != touched)
        plan.reused += 1
        plan.without_subject += [job.folder] * (record.row.subject_seconds == 0)
        plan.outdated += record.method < METHOD
        plan.reused_partial += [record.row] * (record.row.status == "partial")
        return True
    is_known = record.stamp == job.video.stamp and record.failure_key == plan.setup.failure_key
    if (
        is_known
        and bool(job.video.stamp.version)
        and record.are_present(job.path, [ERROR_NAME])
        and not retry_failed
    ):
        plan.known_failures.append(record.row)
        return True
    return False


def _mark_unidentified(plan: Plan, out: Path, records: dict[str, Record | None]) -> None:
    """Only its hash tells whether a changed file is other footage, or a new one is a renamed one."""

    def may_have_changed(job: Job) -> bool:
        record = records[job.folder]
        if record is None or record.content is None:
            return False
        return record.content != plan.setup.store.known_content(job.video.file, job.video.stamp)

    changed = {job.folder for job in plan.jobs if may_have_changed(job)}
    left = [*(records[folder] for folder in changed), *(read_record(out / folder) for folder in plan.orphans)]
    sizes = {record.size_bytes for record in left if record}
    for index, job in enumerate(plan.jobs):
        record = records[job.folder]
        has_results = record is not None and record.has_results
        if job.folder in changed or (not has_results and job.video.stamp.size_bytes in sizes):
            plan.jobs[index] = replace(job, is_unidentified=True)
        if record and has_results:
            plan.replacing += _fate(job, record, job.folder in changed)


def _fate(job: Job, record: Record, may_have_changed: bool) -> list[str]:
    if may_have_changed:
        return [f"{job.folder}: the source has changed; if it is other footage, these results are set aside"]
    options = job.setup.options
    if job.setup.has_settings_of(record) and job.setup.has_marks_of(record) and not options.redo:
        return []
    kept = sorted(name for name in record.files if not is_made_again(name, options))
    return [f"{job.folder}: the summary" + f"; {some_of(kept)} set aside if the parts change" * bool(kept)]
