"""One training, as a run in MLflow."""

import math
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum.tasks.pyfunc import save_pyfunc
from vidsum.tasks.registry import find_model
from vidsum.tasks.tracking import artifact_root, connected, is_server
from vidsum.tasks.versions import TAG_PREFIX
from vidsum_core.evaluation.figures import BASELINES
from vidsum_core.evaluation.files import write_evaluation
from vidsum_core.evaluation.results import Evaluation
from vidsum_core.models.saved import TrainedModel

if TYPE_CHECKING:
    from mlflow import MlflowClient

_TRAINING_KEY = TAG_PREFIX + "training_key"


class RunLog:
    def __init__(self, client: "MlflowClient", run_id: str) -> None:
        self._client, self.run_id = client, run_id

    def settings(self, values: Mapping[str, object]) -> None:
        from mlflow.entities import Param

        self._client.log_batch(
            self.run_id, params=[Param(name, str(value)) for name, value in values.items()]
        )

    def figures(self, values: Mapping[str, float], step: int = 0) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        known = [Metric(name, value, now, step) for name, value in values.items() if math.isfinite(value)]
        self._client.log_batch(self.run_id, metrics=known)

    def evaluation(self, evaluation: Evaluation) -> None:
        """The figures beside their baselines, the table of the videos, and the plots."""
        for who in ("model", *BASELINES):
            prefix = "held_out" if who == "model" else f"held_out/{who}"
            self.figures(
                {f"{prefix}/{name}": value for name, value in evaluation.figures(who)._asdict().items()}
            )
        with tempfile.TemporaryDirectory() as folder:
            write_evaluation(evaluation, Path(folder))
            self._client.log_artifacts(self.run_id, folder, "held_out")

    def register(self, model: TrainedModel, name: str, facts: Mapping[str, str]) -> int:
        with tempfile.TemporaryDirectory() as folder:
            save_pyfunc(model, Path(folder), self.run_id)
            self._client.log_artifacts(self.run_id, folder, "model")
        if find_model(self._client, name) is None:
            with _unless_raced():
                self._client.create_registered_model(name)
        source = f"{self._client.get_run(self.run_id).info.artifact_uri}/model"
        tags = {TAG_PREFIX + key: value for key, value in facts.items()}
        return int(self._client.create_model_version(name, source, self.run_id, tags).version)


@contextmanager
def logged_run(experiment: str, title: str, key: str, *, resuming: bool) -> Iterator[RunLog]:
    """A training that resumes goes on in the run with its `key`, so that its curves stay whole."""
    with connected() as client:
        experiment_id = _experiment_id(client, experiment)
        unfinished = f"tags.`{_TRAINING_KEY}` = '{key}' and attributes.status != 'FINISHED'"
        if resuming and (runs := client.search_runs([experiment_id], unfinished, max_results=1)):
            run_id = runs[0].info.run_id
            client.update_run(run_id, "RUNNING")
        else:
            run_id = client.create_run(experiment_id, tags={_TRAINING_KEY: key}, run_name=title).info.run_id
        try:
            yield RunLog(client, run_id)
        except BaseException as error:
            with suppress(Exception):  # the first error is the one to tell
                client.set_terminated(run_id, "FAILED" if isinstance(error, Exception) else "KILLED")
            raise
        client.set_terminated(run_id)


def _experiment_id(client: "MlflowClient", name: str) -> str:
    if client.get_experiment_by_name(name) is None:
        with _unless_raced():
            # The tag opens MLflow's UI on the runs, and not on traces.
            kind = {"mlflow.experimentKind": "custom_model_development"}
            client.create_experiment(name, None if is_server() else artifact_root(), kind)
    experiment = client.get_experiment_by_name(name)
    assert experiment is not None
    if experiment.lifecycle_stage == "deleted":  # MLflow keeps a deleted experiment's name taken
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


@contextmanager
def _unless_raced() -> Iterator[None]:
    from mlflow import MlflowException

    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
