"""Finding out at the start that a worker cannot do the work."""

import pickle
import uuid
from collections.abc import Callable
from typing import TypeVar

import distributed
import httpx

from vidsum.tasks.video import gpu_slot
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import without_credentials
from vidsum_core.runner.faults import explain, explained
from vidsum_core.runner.readiness import Readiness
from vidsum_core.runner.work import work_on

ResultT = TypeVar("ResultT")


def check_workers(
    client: distributed.Client, readiness: Readiness, gpu_slots: dict[object, int], api_url: str | None
) -> list[str]:
    """Workers on this machine, for which there is no `api_url` to check, only load the models. Returns notes."""
    setup, token = readiness.setup, f".vidsum-{uuid.uuid4().hex}.token"
    tokens = [folder / token for folder in (setup.out, setup.options.store_folder) if folder and api_url]
    try:
        for path in tokens:
            path.touch()
        # Dask's worker dies without a word if it cannot unpickle a task. Inside a task, that is an error.
        needs = pickle.dumps((_get_ready, work_on, readiness))
        _on_every_worker(client, bool(api_url), pickle.loads, needs)
        answers = _on_every_worker(client, bool(api_url), _get_ready, readiness, gpu_slots, token, api_url)
    finally:
        for path in tokens:
            path.unlink(missing_ok=True)
    return [note for notes in answers for note in notes]


def _on_every_worker(
    client: distributed.Client, is_users: bool, function: Callable[..., ResultT], *arguments: object
) -> list[ResultT]:
    futures = {
        address: client.submit(function, *arguments, workers=[address], pure=False)
        for address in client.nthreads()
    }
    answers = []
    for address, future in futures.items():
        try:
            answers.append(future.result())
        except Exception as error:
            raise VidsumError(f"worker {address}: " * is_users + _reason(error, is_users)) from None
    return answers


def _reason(error: Exception, is_users: bool) -> str:
    if isinstance(error, distributed.KilledWorker | distributed.client.FutureCancelledError):
        return "a worker died while it loaded the models, probably for lack of memory"
    if isinstance(error, ImportError | AttributeError | pickle.UnpicklingError) and is_users:
        return f"{explain(error)}: install the same vidsum on the scheduler and on every worker"
    return str(explain(error))


def _get_ready(
    readiness: Readiness, gpu_slots: dict[object, int], token: str, api_url: str | None
) -> list[str]:
    if api_url:
        readiness.check_paths(token)
        _check_api(api_url)
    # Here, since not every error of a library survives the way back.
    return explained(lambda: readiness.load_models(gpu_slot(gpu_slots)))


def _check_api(api_url: str) -> None:
    try:
        httpx.get(f"{api_url.rstrip('/')}/health", timeout=10)
    except httpx.HTTPError:
        raise VidsumError(
            f"cannot reach the Prefect API at {without_credentials(api_url)}: "
            "set PREFECT_API_URL to a server that every worker can reach"
        ) from None
