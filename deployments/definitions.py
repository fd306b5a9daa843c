"""The deployments, declared once for `vidsum serve` and for prefect.yaml."""

from typing import Any

import yaml

from vidsum.deployments.schedule import RetrainSchedule

NAME = "default"
WORK_POOL = "vidsum"
_RETRAIN = "vidsum.flows.retrain.retrain"
_ENTRYPOINTS = (
    "vidsum.flows.summarize.summarize_archive",
    "vidsum.flows.summarize.extract_features",
    "vidsum.flows.train.train_model",
    "vidsum.flows.train.evaluate_model",
    _RETRAIN,
)
_HEADER = f"""\
# Written by `vidsum serve --print-yaml`. To use it:
#   prefect work-pool create {WORK_POOL} --type process
#   prefect deploy --all
#   prefect worker start --pool {WORK_POOL}
"""


def definitions(schedule: RetrainSchedule | None) -> list[dict[str, Any]]:
    """In prefect.yaml's terms. Null schedules leave alone any that were added in Prefect's UI."""
    return [
        {"name": NAME, "entrypoint": entrypoint, "schedules": None}
        | (_retraining(schedule) if entrypoint == _RETRAIN else {})
        for entrypoint in _ENTRYPOINTS
    ]


def prefect_yaml(schedule: RetrainSchedule | None = None) -> str:
    deployments = [definition | {"work_pool": {"name": WORK_POOL}} for definition in definitions(schedule)]
    # Nothing is pulled: the flows are imported from the vidsum that is installed beside the worker.
    return _HEADER + yaml.safe_dump(
        {"name": "vidsum", "pull": [], "deployments": deployments}, sort_keys=False
    )


def _retraining(schedule: RetrainSchedule | None) -> dict[str, Any]:
    # A run that waited would find what the one before it had just used.
    one_at_a_time = {"concurrency_limit": {"limit": 1, "collision_strategy": "CANCEL_NEW"}}
    if schedule is None:
        return one_at_a_time
    times = {"cron": schedule.cron, "timezone": schedule.timezone, "active": True}
    return one_at_a_time | {"schedules": [times], "parameters": schedule.parameters}
