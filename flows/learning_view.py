"""What Prefect's UI shows of a training or an evaluation."""

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from vidsum.flows.progress import ProgressBar
from vidsum.tasks.training import epoch_line
from vidsum_core.evaluation.figures import TITLES, shown
from vidsum_core.evaluation.results import Evaluation
from vidsum_core.training.options import TrainingOptions
from vidsum_core.training.outcome import OnEpoch
from vidsum_core.training.recipes import settings_for


def epoch_progress(options: TrainingOptions) -> OnEpoch:
    logger, epochs = get_run_logger(), getattr(settings_for(options), "epochs", 1)
    progress = ProgressBar(f"Training {options.model}")

    def show(epoch: int, figures: dict[str, float]) -> None:
        logger.info("%s", epoch_line(epoch, figures))
        progress.show(epoch / epochs)

    return show


def show_figures(evaluation: Evaluation, description: str) -> None:
    table = [
        {"scores": who} | {TITLES[name]: shown(name, value) for name, value in figures._asdict().items()}
        for who, figures in (
            ("model", evaluation.figures()),
            ("random", evaluation.figures("random")),
            ("human", evaluation.figures("human")),
        )
    ]
    create_table_artifact(table, description=description)
    for note in evaluation.notes:
        get_run_logger().warning("%s", note)
