"""Runs that the command made with no Prefect server to report to. `vidsum serve` enters them in its history."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ValidationError

from vidsum.deployments.prefect_api import prefect_folder
from vidsum_core.base.atomic import write_atomically

if TYPE_CHECKING:
    from vidsum_core.runner.run import Run

_MOST_KEPT = 200


class _PastRun(BaseModel):
    format_version: Literal[1] = 1
    name: str
    parameters: dict[str, Any]
    has_outputs: bool
    state: str
    message: str


@contextmanager
def remembering(run: "Run", parameters: dict[str, Any]) -> Iterator[None]:
    started, ending = datetime.now().astimezone(), ("Crashed", "It was stopped")
    try:
        yield
        ending = run.ending()
    finally:
        if len(run.plan.jobs) > 1:
            past = _PastRun(
                name=f"command of {started:%Y-%m-%d %H:%M:%S}",
                parameters=parameters,
                has_outputs=run.out is not None,
                state=ending[0],
                message=ending[1],
            )
            folder = prefect_folder() / "unreported"
            with suppress(OSError):  # the results stand without it
                write_atomically(folder / f"{started.timestamp():.6f}.json", past.model_dump_json())
                for path in sorted(folder.glob("*.json"))[:-_MOST_KEPT]:
                    path.unlink()


def report_past_runs() -> None:
    from prefect import get_client
    from prefect.states import Completed, Crashed, Failed

    from vidsum.flows.summarize import extract_features, summarize_archive

    with get_client(sync_client=True) as client:
        for path in sorted(prefect_folder().glob("unreported/*.json")):
            with suppress(ValidationError):  # a later release wrote it
                past = _PastRun.model_validate_json(path.read_bytes())
                kind = {"Crashed": Crashed, "Failed": Failed}.get(past.state, Completed)
                flow: Any = summarize_archive if past.has_outputs else extract_features
                client.create_flow_run(
                    flow, past.name, past.parameters, state=kind(name=past.state, message=past.message)
                )
                path.unlink()
