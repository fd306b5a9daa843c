"""The flow that makes the champion better over time, and never worse."""

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed

from vidsum.flows.deployable import Deployable, refusing_plainly
from vidsum.flows.learning_view import log_epoch, show_figures, showing_task
from vidsum.flows.parameters import parameters_from
from vidsum.flows.summarize import extract_features
from vidsum.tasks.challenge import act_on, model_in_place
from vidsum.tasks.steps import step
from vidsum.tasks.training import train_and_register
from vidsum.tasks.versions import last_retraining, record_retraining
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.options import listed
from vidsum_core.base.urls import is_url
from vidsum_core.datasets.building import build_planned, plan_dataset
from vidsum_core.datasets.options import DatasetOptions
from vidsum_core.datasets.values import Dataset
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.record import Row
from vidsum_core.settings import FeatureOptions
from vidsum_core.training.recipes import settings_for
from vidsum_core.training.retraining import inputs_key, material_for
from vidsum_core.training.run_options import RetrainOptions

_PATH_BYTES_A_RUN = 64 << 10  # Prefect caps a run's parameters at 512 KiB, as escaped JSON


class RetrainParameters(RetrainOptions, Deployable):
    pass


@flow(name="retrain", validate_parameters=False)
@refusing_plainly
@parameters_from(RetrainParameters, first=("source", "labels", "model"))
def retrain(options: RetrainParameters) -> State[None]:
    """Train a challenger on new videos and labels. Promote it only if it beats the champion and salience."""
    settings_for(options.training())
    # The deployment's limit of one run does not bind a flow that is called from Python.
    with locked(vidsum_home() / "locks" / f"retrain-{options.name}.lock"):
        return Completed(message=_retrain(options))


def _retrain(options: RetrainOptions) -> str:
    in_place = step("find-champion", model_in_place, options)
    material = step("read-labels", material_for, options, in_place.space, in_place.viewer is not None)
    if material is None:
        return f"there are no labels, so {options.model} was not trained: add some, or set model to acgan"
    dataset = _dataset(material, options)
    key = inputs_key(dataset, options)
    if key == last_retraining(options.name, options.model):
        return "nothing changed since the last retraining"
    trained = step("train", train_and_register, [dataset], options, log_epoch, None, showing_task)
    if trained.evaluation:
        show_figures([trained.evaluation], f"The challenger on {trained.tested_on}")
    step("challenge", act_on, trained.verdict, trained.label)
    record_retraining(options.name, options.model, key)
    return f"{trained.label} was {trained.verdict}"


def _dataset(material: DatasetOptions, options: RetrainOptions) -> Dataset:
    plan = step("find-videos", plan_dataset, material)
    if not plan.videos:
        raise VidsumError("there is no video to learn from: check the source, and that its drive is mounted")
    runs = 1 + sum(len(video.source.encode()) for video in plan.videos) // _PATH_BYTES_A_RUN
    failed = [row for first in range(runs) for row in _extract(plan.videos[first::runs], material, options)]
    dataset = step(
        "build-data-set", build_planned, plan, material, {row.path: str(row.error) for row in failed}
    )
    for remark in (*dataset.notes, *(f"Left out {failure}" for failure in dataset.failures)):
        get_run_logger().warning("%s", remark)
    return dataset


def _extract(videos: list[FoundVideo], material: DatasetOptions, options: RetrainOptions) -> list[Row]:
    """Store their features, in parallel, and return the failures."""
    which: dict[str, object] = {"source": [video.source for video in videos]}
    if any(map(is_url, listed(material.source))):  # only the source has the credentials
        which = {"source": material.source, "include": [video.name for video in videos]}
    features = material.model_dump(mode="json", include=set(FeatureOptions.model_fields))
    state = extract_features(
        **which, **features, workers=options.workers, cluster=options.cluster, return_state=True
    )
    if not state.is_completed():
        raise VidsumError(f"extract-features failed: {state.message}")
    return list(state.result().failed)
