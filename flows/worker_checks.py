"""Finding out at the start that a worker cannot do the work."""

import uuid

import distributed
import httpx

from vidsum.tasks.video import gpu_slot
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import without_credentials
from vidsum_core.runner.readiness import Readiness


def check_workers(
    client: distributed.Client, readiness: Readiness, gpu_slots: dict[object, int], api_url: str | None
) -> list[str]:
    """Workers on this machine, for which there is no `api_url` to check, only load the models. Returns notes."""
    notes: list[str] = []
    setup, token = readiness.setup, f".vidsum-{uuid.uuid4().hex}.token"
    tokens = [folder / token for folder in (setup.out, setup.options.store_folder) if folder and api_url]
    try:
        for path in tokens:
            path.touch()
        checks = {
            address: client.submit(
                _problem, readiness, gpu_slots, token, api_url, workers=[address], pure=False
            )
            for address in client.nthreads()
        }
        for address, check in checks.items():
            try:
                problem, remarks = check.result()
                notes += remarks
            except Exception as error:
                problem = (
                    f"cannot run vidsum ({type(error).__name__}): install the same version on every worker"
                )
            if problem:
                raise VidsumError(f"worker {address}: {problem}" if api_url else problem)
    finally:
        for path in tokens:
            path.unlink(missing_ok=True)
    return notes


def _problem(
    readiness: Readiness, gpu_slots: dict[object, int], token: str, api_url: str | None
) -> tuple[str | None, list[str]]:
    try:
        if api_url:
            readiness.check_paths(token)
            _check_api(api_url)
        return None, readiness.load_models(gpu_slot(gpu_slots))
    except VidsumError as error:
        return str(error), []


def _check_api(api_url: str) -> None:
    try:
        httpx.get(f"{api_url.rstrip('/')}/health", timeout=10)
    except httpx.HTTPError:
        raise VidsumError(
            f"cannot reach the Prefect API at {without_credentials(api_url)}: "
            "set PREFECT_API_URL to a server that every worker can reach"
        ) from None
