"""Starting, watching and stopping the processes of `vidsum serve`."""

import errno
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from vidsum.deployments.prefect_api import (
    is_up,
    prefect_api,
    prefect_folder,
    served_url_file,
    server_environment,
)
from vidsum.deployments.schedule import Schedule
from vidsum.deployments.service_options import ServeOptions
from vidsum.tasks import tracking
from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import vidsum_home

_START_SECONDS = 600
_TITLES = {"prefect": "the Prefect server", "mlflow": "the MLflow UI", "runner": "the deployments' runner"}


def logs_folder() -> Path:
    return vidsum_home() / "logs"


@dataclass(frozen=True)
class Service:
    api_url: str
    mlflow_url: str
    parts: Mapping[str, "subprocess.Popen[bytes]"]

    def watch(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until():
            for part, process in self.parts.items():
                if process.poll() is not None:
                    raise VidsumError(f"{_TITLES[part]} stopped: see {logs_folder() / part}.log")
            time.sleep(0.25)


@contextmanager
def running_service(options: ServeOptions, schedules: list[Schedule]) -> Iterator[Service]:
    """All is up when it yields, and gone when it ends. The user's own servers are used, not started."""
    if os.name != "posix":
        raise VidsumError("vidsum serve needs Linux or macOS: run it under WSL, or deploy prefect.yaml")
    with ExitStack() as stack:
        stack.enter_context(_only_one())
        users_api = _users_api(options.port)
        if os.environ.get("MLFLOW_TRACKING_URI"):
            with tracking.connected():
                pass
        with ExitStack() as probes:
            port = None if users_api else _free_port(options.port, "--port", probes)
            ui_port = (
                None if tracking.is_server() else _free_port(options.mlflow_port, "--mlflow-port", probes)
            )
        api_url = users_api or _api_url(port)
        mlflow_url = f"http://127.0.0.1:{ui_port}" if ui_port else tracking.tracking_uri()
        environment = {"PREFECT_API_URL": api_url} | (_own_server_environment() if port else {})
        ready = logs_folder() / ".runner-ready"
        ready.unlink(missing_ok=True)
        files = {schedule.kind: schedule.file for schedule in schedules}
        commands = {
            "prefect": [port] if port else None,
            "mlflow": [ui_port] if ui_port else None,
            "runner": [
                ready,
                "own" if port else "users",
                files.get("summarize", ""),
                files.get("retrain", ""),
            ],
        }
        parts = {
            part: stack.enter_context(_started(part, arguments, environment))
            for part, arguments in commands.items()
            if arguments
        }
        service, deadline = Service(api_url, mlflow_url, parts), time.monotonic() + _START_SECONDS

        def is_ready() -> bool:
            if time.monotonic() > deadline:
                raise VidsumError(f"the service did not start: see the logs in {logs_folder()}")
            return ready.exists() and (ui_port is None or is_up(mlflow_url))

        service.watch(until=is_ready)
        if port:
            stack.callback(served_url_file().unlink, missing_ok=True)
            write_atomically(served_url_file(), api_url + "\n")
        yield service


@contextmanager
def _only_one() -> Iterator[None]:
    logs_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(vidsum_home() / "serve.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise VidsumError(
            f"vidsum serve is already running for {vidsum_home()}: stop it, or set another VIDSUM_HOME"
        ) from None
    try:
        yield
    finally:
        lock.release()


def _api_url(port: int | None) -> str:
    return f"http://127.0.0.1:{port}/api"


def _users_api(port: int) -> str | None:
    url = os.environ.get("PREFECT_API_URL")
    # The address that this command prints may still be exported from its last start.
    if not url or (url.rstrip("/") == _api_url(port) and not is_up(url)):
        return None
    with prefect_api():
        return url


def _free_port(port: int, flag: str, probes: ExitStack) -> int:
    try:
        return int(probes.enter_context(socket.create_server(("127.0.0.1", port))).getsockname()[1])
    except OSError as error:
        problem = (
            "is taken"
            if error.errno == errno.EADDRINUSE
            else f"cannot be used ({os.strerror(error.errno or 0)})"
        )
        raise VidsumError(f"port {port} {problem}: choose another with {flag}") from None


def _own_server_environment() -> dict[str, str]:
    return server_environment() | {
        "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
        # In memory, a restart would forget the lease on retrain's one slot, and never free it.
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": "prefect.server.concurrency.lease_storage.filesystem",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(prefect_folder() / "ui"),
    }


@contextmanager
def _started(
    part: str, arguments: Sequence[object], environment: dict[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    log_file = logs_folder() / f"{part}.log"
    if log_file.exists():
        log_file.replace(log_file.with_suffix(".previous.log"))
    with log_file.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "vidsum.deployments.service_part", part, *map(str, arguments)],
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.communicate()  # closes its input, on which it ends within its time of grace
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
