"""The deployments, declared once for `vidsum serve` and for prefect.yaml."""

from typing import Any

import yaml

from vidsum.deployments.schedule import Schedule

NAME, SCHEDULED_NAME = "default", "scheduled"
WORK_POOL = "vidsum"
_SUMMARIZE = "vidsum.flows.summarize.summarize_archive"
_RETRAIN = "vidsum.flows.retrain.retrain"
_ENTRYPOINTS = (
    _SUMMARIZE,
    "vidsum.flows.summarize.make_reel",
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


def definitions(*schedules: Schedule) -> list[dict[str, Any]]:
    """In prefect.yaml's terms. Null schedules leave alone any that were added in Prefect's UI."""
    by_kind = {schedule.kind: schedule for schedule in schedules}
    deployments: list[dict[str, Any]] = [
        {"name": NAME, "entrypoint": entrypoint, "schedules": None}
        | (_one_at_a_time(by_kind.get("retrain")) if entrypoint == _RETRAIN else {})
        for entrypoint in _ENTRYPOINTS
    ]
    # A deployment of its own, so that its settings and its limit do not bind runs that are started by hand.
    if schedule := by_kind.get("summarize"):
        deployments.append({"name": SCHEDULED_NAME, "entrypoint": _SUMMARIZE} | _one_at_a_time(schedule))
    return deployments


def prefect_yaml(*schedules: Schedule) -> str:
    deployments = [definition | {"work_pool": {"name": WORK_POOL}} for definition in definitions(*schedules)]
    # Nothing is pulled: the flows are imported from the vidsum that is installed beside the worker.
    return _HEADER + yaml.safe_dump(
        {"name": "vidsum", "pull": [], "deployments": deployments}, sort_keys=False
    )


def _one_at_a_time(schedule: Schedule | None) -> dict[str, Any]:
    # A run that waited would find what the one before it had just used.
    one_at_a_time = {"concurrency_limit": {"limit": 1, "collision_strategy": "CANCEL_NEW"}}
    if schedule is None:
        return one_at_a_time
    times = {"cron": schedule.cron, "timezone": schedule.timezone, "active": True}
    return one_at_a_time | {"schedules": [times], "parameters": schedule.parameters}
