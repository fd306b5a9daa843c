"""The flows that train and evaluate on data sets."""

from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import State
from prefect.states import Completed

from vidsum.flows.deployable import Deployable, refusing_plainly
from vidsum.flows.learning_view import epoch_progress, show_figures
from vidsum.flows.parameters import parameters_from
from vidsum.tasks.registry import look_up
from vidsum.tasks.steps import step
from vidsum.tasks.training import read_training_data, train_and_register
from vidsum_core.base.text import counted
from vidsum_core.evaluation.evaluate import evaluate
from vidsum_core.evaluation.figures import shown
from vidsum_core.evaluation.files import check_folder, write_evaluation
from vidsum_core.evaluation.options import EvaluateOptions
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
    trained = step("train", train_and_register, datasets, options, epoch_progress(options), options.out)
    if trained.evaluation:
        show_figures(trained.evaluation, f"On {trained.tested_on}")
    return Completed(message=f"registered {trained.label}", data=trained.label)


@flow(name="evaluate-model", validate_parameters=False)
@refusing_plainly
@parameters_from(EvaluateParameters)
def evaluate_model(options: EvaluateParameters) -> State[dict[str, Any]]:
    """Measure a model, or anyone's scores, against people's, beside the random and human figures."""
    if options.out:
        check_folder(options.out)
    log = get_run_logger().info
    evaluation = step("evaluate", evaluate, options, registry=look_up, on_progress=log)
    videos = counted(evaluation.interval("kendall_tau").video_count, "video")
    show_figures(evaluation, f"On {videos}")
    if options.out:
        step("write-results", write_evaluation, evaluation, options.out)
    tau = shown("kendall_tau", evaluation.figures().kendall_tau)
    return Completed(message=f"{evaluation.label}: tau {tau} on {videos}", data=evaluation.summary())
