"""One video's way: source ─ analyse ─▶ tracks ─ score ─▶ scores ─ choose ─▶ edit ─ write ─▶ outputs."""

from collections.abc import Callable
from typing import Literal, Protocol, TypeVar

from vidsum_core.analysis.meaning import all_tracks_of
from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.heartbeat import pause
from vidsum_core.editing.choose import Scores, choose, footage_of, summary_of
from vidsum_core.editing.edit import Edit
from vidsum_core.editing.summary import Summary
from vidsum_core.job import METHOD, Job
from vidsum_core.outputs.folder import SummaryFolder
from vidsum_core.scoring.choice import ModelChoice, load_scorer
from vidsum_core.scoring.combined import features_for, subject_of, with_meaning

ResultT = TypeVar("ResultT")
StageName = Literal["analyse", "select", "render", "report"]


class RunStage(Protocol):
    """Calls `work`. A runner times it, and a flow makes it a Prefect task."""

    def __call__(self, name: StageName, work: Callable[[], ResultT], /) -> ResultT: ...


def summarize_video(job: Job, stage: RunStage) -> Summary:
    tracks = stage("analyse", lambda: analyse(job))
    scores, edit, summary = stage("select", lambda: select(job, tracks))
    if job.setup.out is not None:
        folder = SummaryFolder(job.setup.out, job.folder, job.setup.options)
        method = job.record().method if job.earlier else METHOD
        stage("render", lambda: folder.render(edit, tracks, method, job.thread_budget.threads))
        stage("report", lambda: folder.report(edit, tracks, scores, summary, job.video.name))
    return summary


def analyse(job: Job) -> Tracks:
    space = job.earlier.feature_space if job.earlier else job.setup.model.space
    return all_tracks_of(job.video.file, job.setup.options, space, job.thread_budget)


def select(job: Job, tracks: Tracks) -> tuple[Scores, Edit, Summary]:
    pause()
    model, options = job.setup.model, job.setup.options
    scores = score(tracks, model)
    marks = job.setup.marks_of(tracks.entry.content)
    if job.earlier and not marks:
        edit = Edit.of(footage_of(tracks), job.earlier.segments)
    else:
        edit = choose(tracks, scores, options, marks)
    summary, subject = (
        summary_of(edit, tracks, scores, model.label, options, marks),
        subject_of(tracks, model),
    )
    return scores, edit, summary.model_copy(update={"subject_seconds": subject.seconds if subject else None})


def score(tracks: Tracks, model: ModelChoice) -> Scores:
    by_picture = tracks.derived(model.scores, lambda: load_scorer(model).score(features_for(model, tracks)))
    return with_meaning(by_picture, tracks, model)
