"""The Prefect API of a command: the user's own, that of `vidsum serve`, or else an embedded server."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from vidsum.tasks.reporting import CATCH_UP_SECONDS, send_what_is_left
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.urls import without_credentials

_START_SECONDS = 180
_API_SETTING = re.compile(
    rb"prefect_api_url|\bapi\.url|^\[(tool\.prefect\.)?api\]", re.IGNORECASE | re.MULTILINE
)


def prefect_folder() -> Path:
    return vidsum_home() / "prefect"


def served_url_file() -> Path:
    """`vidsum serve` keeps its API's address here while it runs."""
    return prefect_folder() / "api-url"


def server_environment() -> dict[str, str]:
    """For any Prefect server that vidsum starts. They all keep one history."""
    return {
        "PREFECT_HOME": str(prefect_folder()),
        # Otherwise any web page may call the API from the user's browser.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "500",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
        # Prefect rounds this down to whole seconds, and at zero it spins.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
    }


def known_api_url() -> str | None:
    """Of a server that is set in the environment, or is being served."""
    if url := os.environ.get("PREFECT_API_URL"):
        return url
    try:
        url = served_url_file().read_text().strip()
    except OSError:
        return None
    return url if is_up(url) else None  # a killed server leaves its address behind


def has_server() -> bool:
    """Without importing Prefect, which takes seconds. A file of its settings that names an API counts as one."""
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    profiles = os.environ.get("PREFECT_PROFILES_PATH") or home / "profiles.toml"
    files = filter(Path.is_file, map(Path, (profiles, ".env", "prefect.toml", "pyproject.toml")))
    return bool(known_api_url()) or any(_API_SETTING.search(file.read_bytes()) for file in files)


def is_up(api_url: str) -> bool:
    import httpx

    try:
        return not httpx.get(f"{api_url.rstrip('/')}/health", timeout=5, trust_env=False).is_server_error
    except (httpx.HTTPError, httpx.InvalidURL):
        return False


@contextmanager
def prefect_api(meanwhile_import: str = "prefect") -> Iterator[str]:
    """Flows that are called inside the block report to the address that it yields."""
    with ExitStack() as stack:
        url = known_api_url()
        # The server and this process each take seconds to import Prefect, so they do it side by side.
        embedded = None if url else stack.enter_context(_Embedded())
        import_module(meanwhile_import)
        from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

        url = url or get_current_settings().api.url  # from a profile
        if url is None:
            assert embedded is not None
            url = embedded.wait_until_up()
        else:
            stack.close()
        stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
        _check_reachable(url)
        stack.callback(send_what_is_left)
        yield url


def _check_reachable(url: str) -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise VidsumError(
                f"cannot reach the Prefect API at {without_credentials(url)}: "
                "start that server, or unset PREFECT_API_URL to use an embedded one"
            )


class _Embedded:
    def __enter__(self) -> "_Embedded":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}/api"
        self._log = prefect_folder() / "embedded-server.log"
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("w") as log:
            # It stops when its input closes, which also happens if this process is killed.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "vidsum.deployments.embedded_server", str(self._port)],
                env=os.environ | server_environment(),
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def wait_until_up(self) -> str:
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return self.url
            time.sleep(0.05)
        raise VidsumError(f"the embedded Prefect server did not start: see {self._log}")

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=CATCH_UP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
