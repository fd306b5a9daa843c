"""Registering the deployments with a Prefect API, and running their runs."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.flows import load_flow_from_entrypoint
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from vidsum.deployments.definitions import SCHEDULED_NAME, definitions
from vidsum.deployments.history import report_past_runs
from vidsum.deployments.schedule import Schedule

_POLL_SECONDS = 2


def deployments_for(*schedules: Schedule) -> list[RunnerDeployment]:
    return [_deployment(definition) for definition in definitions(*schedules)]


def run_deployments(
    deployments: list[RunnerDeployment], on_ready: Callable[[], None], *, alone: bool
) -> None:
    """Until SIGTERM. `alone` says that no other runner can be using this API."""

    async def serve() -> None:
        runner = Runner("vidsum", query_seconds=_POLL_SECONDS)
        ids = [await runner.aadd_deployment(deployment) for deployment in deployments]
        if all(deployment.name != SCHEDULED_NAME for deployment in deployments):
            await _unschedule_summaries()
        if alone:
            await _end_abandoned_runs(ids)
            await asyncio.to_thread(report_past_runs)
        on_ready()
        await runner.start()

    asyncio.run(serve())


def _deployment(definition: dict[str, Any]) -> RunnerDeployment:
    limit = definition.get("concurrency_limit")
    deployment = RunnerDeployment.from_flow(
        load_flow_from_entrypoint(definition["entrypoint"]),
        definition["name"],
        schedules=[
            Cron(times["cron"], timezone=times["timezone"]) for times in definition["schedules"] or ()
        ],
        parameters=definition.get("parameters"),
        concurrency_limit=limit and ConcurrencyLimitConfig(**limit),
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    deployment.work_pool_name = None  # set, so that it leaves a pool that `prefect deploy` put it in
    if limit is None:
        # Only what is set is updated, so schedules and defaults from the UI outlast a restart.
        deployment.model_fields_set.difference_update({"schedules", "parameters"})
    return deployment


async def _unschedule_summaries() -> None:
    """The file is gone. A deployment that a worker serves is not this runner's to change."""
    async with get_client() as client:
        with suppress(ObjectNotFound):
            deployment = await client.read_deployment_by_name(f"summarize-archive/{SCHEDULED_NAME}")
            for schedule in deployment.schedules if deployment.work_pool_name is None else ():
                await client.delete_deployment_schedule(deployment.id, schedule.id)


async def _end_abandoned_runs(deployment_ids: list[UUID]) -> None:
    """After a kill they would show as running for ever, and one would hold retrain's only slot."""
    under_way = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": deployment_ids},
            "state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}},
        }
    )
    async with get_client() as client:
        for run in await client.read_flow_runs(flow_run_filter=under_way):
            if run.work_pool_name is None:  # a worker's run may still be alive
                await client.set_flow_run_state(
                    run.id, Crashed(message="vidsum serve was stopped"), force=True
                )
