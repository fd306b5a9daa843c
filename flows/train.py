"""The flows that train and evaluate on data sets."""

from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed

from vidsum.flows.deployable import Deployable, refusing_plainly
from vidsum.flows.learning_view import log_epoch, show_figures, showing_task
from vidsum.flows.parameters import parameters_from
from vidsum.tasks.registry import look_up
from vidsum.tasks.steps import step
from vidsum.tasks.training import read_training_data, train_and_register
from vidsum_core.base.text import counted
from vidsum_core.evaluation.evaluate import compare
from vidsum_core.evaluation.figures import shown
from vidsum_core.evaluation.files import check_folder, write_evaluations
from vidsum_core.evaluation.options import EvaluateOptions
from vidsum_core.evaluation.results import summary_of
from vidsum_core.training.run_options import TrainOptions


class TrainParameters(TrainOptions, Deployable):
    pass


class EvaluateParameters(EvaluateOptions, Deployable):
    pass


@flow(name="train-model", validate_parameters=False)
@refusing_plainly
@parameters_from(TrainParameters)
def train_model(options: TrainParameters) -> State[str]:
    """Train a model on data sets, log it to MLflow and register it. It promotes nothing."""
    datasets = step("read-data", read_training_data, options)
    trained = step("train", train_and_register, datasets, options, log_epoch, options.out, showing_task)
    if trained.evaluation:
        show_figures([trained.evaluation], f"On {trained.tested_on}")
    get_run_logger().info("%s", trained.verdict.reason)
    return Completed(message=f"registered {trained.label}", data=trained.label)


@flow(name="evaluate-model", validate_parameters=False)
@refusing_plainly
@parameters_from(EvaluateParameters)
def evaluate_model(options: EvaluateParameters) -> State[dict[str, Any]]:
    """Measure models, or anyone's scores, against people's, beside salience and random scores."""
    if options.out:
        check_folder(options.out)
    evaluations = step("evaluate", compare, options, registry=look_up, progress=showing_task)
    videos = counted(max(each.interval("kendall_tau").video_count for each in evaluations), "video")
    show_figures(evaluations, f"On {videos}")
    if options.out:
        step("write-results", write_evaluations, evaluations, options.out)
    taus = (f"{each.label}: tau {shown('kendall_tau', each.figures().kendall_tau)}" for each in evaluations)
    return Completed(message=f"{', '.join(taus)} on {videos}", data=summary_of(evaluations))
