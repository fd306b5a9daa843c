"""What a user can set about `vidsum serve`. Light to import."""

from pathlib import Path

from pydantic import Field

from vidsum_core.base.options import Options


class ServeOptions(Options):
    port: int = Field(
        4200, ge=0, le=65535, description="The port of Prefect's API and UI. 0 takes any free one."
    )
    # macOS keeps MLflow's usual 5000 for itself.
    mlflow_port: int = Field(
        5001, ge=0, le=65535, description="The port of MLflow's UI. 0 takes any free one."
    )
    summarize: Path | None = Field(
        None, description="The YAML file that schedules summaries. By default VIDSUM_HOME/summarize.yaml."
    )
    retrain: Path | None = Field(
        None, description="The YAML file that schedules retraining. By default VIDSUM_HOME/retrain.yaml."
    )
