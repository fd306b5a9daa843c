"""One of the three processes of `vidsum serve`: `python -m vidsum.deployments.service_part PART ARGUMENT...`.

Each leads a process group, which ends as a whole when its input closes. A kill of the parent closes it too.
"""

import os
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path

_GRACE_SECONDS = 8


def _prefect(port: str) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from vidsum.deployments.embedded_server import prepare_database

    prepare_database()
    # Otherwise a web page could reach the API by pointing its own host name at this machine.
    app = TrustedHostMiddleware(create_app(final=True), ["127.0.0.1", "localhost"])
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning", timeout_graceful_shutdown=2)


def _mlflow(port: str) -> None:
    from mlflow.cli import server

    from vidsum.tasks.tracking import artifact_root, connected, tracking_uri

    with connected():
        pass
    # In the environment, where a database's password does not show in the list of processes.
    os.environ["MLFLOW_BACKEND_STORE_URI"] = tracking_uri()
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"  # more processes, for features of LLM tracing
    listening = ["--host", "127.0.0.1", "--port", port, "--workers", "1", "--uvicorn-opts", "--no-access-log"]
    server.main([*listening, "--no-serve-artifacts", "--default-artifact-root", artifact_root()])


def _runner(ready_file: str, server: str, *schedule_files: str) -> None:
    from vidsum.deployments.prefect_api import is_up
    from vidsum.deployments.runner import deployments_for, run_deployments
    from vidsum.deployments.schedule import read_schedules

    deployments = deployments_for(*read_schedules(*(Path(file) if file else None for file in schedule_files)))
    while server == "own" and not is_up(os.environ["PREFECT_API_URL"]):
        time.sleep(0.3)
    run_deployments(deployments, Path(ready_file).touch, alone=server == "own")


def _watch(group: int) -> None:
    """A process of its own, which outlasts a leader that ends or crashes before its children do."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    while os.read(0, 1024):
        pass
    os.killpg(group, signal.SIGTERM)
    deadline = time.monotonic() + _GRACE_SECONDS
    while os.getppid() == group and time.monotonic() < deadline:
        time.sleep(0.05)
    os.killpg(group, signal.SIGKILL)


def main(part: str, *arguments: str) -> None:
    group = os.getpid()
    if os.fork() == 0:
        _watch(group)
    parts: dict[str, Callable[..., None]] = {"prefect": _prefect, "mlflow": _mlflow, "runner": _runner}
    parts[part](*arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
