"""Real commands and servers, on loopback, as a user would run them."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tests.support.commands import PATIENCE_SECONDS, Commands, wait_until


def eventually(find, what):
    return wait_until(find, PATIENCE_SECONDS, what, pause_seconds=0.5)


class Terminal:
    """A folder and an environment to run commands in."""

    def __init__(self, folder, **environment):
        self.folder = folder
        self.environment = {
            "VIDSUM_HOME": folder / "home",
            "PREFECT_HOME": folder / "prefect-home",
            "DO_NOT_TRACK": "1",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "COLUMNS": "500",
            **environment,
        }

    def _place(self, environment):
        return {"cwd": self.folder, "env": self.environment | environment, "stdin": subprocess.DEVNULL}

    def run(self, *words, status=0, **environment):
        done = Commands().run(*words, **self._place(environment))
        assert done.returncode == status, done.stdout + done.stderr
        return done

    @contextmanager
    def running(self, name, *words, **environment):
        """A process and its log. Whatever it started is ended afterwards."""
        commands, log = Commands(), self.folder / f"{name}.log"
        with log.open("w") as file:
            process = commands.start(*words, **self._place(environment), stdout=file, stderr=file)
        try:
            yield process, log
        finally:
            commands.kill_all()
            process.wait()

    @contextmanager
    def serving(self, *flags, **environment):
        command = "vidsum", "serve", "--port", 0, "--mlflow-port", 0, *flags
        with self.running("serve", *command, **environment) as (process, log):
            eventually(lambda: "Ready." in log.read_text() or process.poll() is not None, "vidsum serve")
            assert process.poll() is None, log.read_text()
            yield Served(process, log.read_text())


class Served:
    def __init__(self, process, printed):
        self.process, self.printed = process, printed
        self.api = Api(re.search(r"PREFECT_API_URL=(\S+)", printed)[1])
        self.prefect_url, self.mlflow_url = re.findall(r"^(?:Prefect|MLflow) +(\S+)", printed, re.MULTILINE)

    def stop(self, how):
        """Send the signal to the command alone, and wait until every process under it has ended by itself."""
        family = family_of(self.process)
        assert len(family) > 1
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE_SECONDS)
        eventually(lambda: not any(map(_is_alive, family)), "the processes to end")
        return status


class Api:
    def __init__(self, url):
        self.url = url

    def call(self, method, path, **body):
        def answer():
            response = httpx.request(method, self.url + path, json=body or None, timeout=60, trust_env=False)
            # The server says 503 while SQLite is busy, and Prefect's own client then tries again too.
            return None if response.status_code == 503 else response

        response = eventually(answer, path)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def deployment(self, flow):
        return self.call("GET", f"/deployments/name/{flow}/default")

    def start(self, flow, **parameters):
        path = f"/deployments/{self.deployment(flow)['id']}/create_flow_run"
        parameters = {
            name: str(value) if isinstance(value, Path) else value for name, value in parameters.items()
        }
        return self.call("POST", path, parameters=parameters, state={"type": "SCHEDULED"})

    def reaches(self, run, *states):
        def found():
            now = self.call("GET", f"/flow_runs/{run['id']}")
            return (
                now if now["state_type"] in (*states, "COMPLETED", "FAILED", "CRASHED", "CANCELLED") else None
            )

        return eventually(found, f"the run {run['name']}")

    def finish(self, flow, state="COMPLETED", **parameters):
        run = self.reaches(self.start(flow, **parameters))
        assert run["state_type"] == state, run["state"]["message"]
        return run

    def runs(self, flow, *states):
        which = {"flows": {"name": {"any_": [flow]}}, "flow_runs": {"state": {"type": {"any_": states}}}}
        return self.call("POST", "/flow_runs/filter", sort="START_TIME_ASC", **which)

    def of_run(self, kind, run):
        """Its task_runs, artifacts or logs."""
        return self.call("POST", f"/{kind}/filter", **{kind: {"flow_run_id": {"any_": [run["id"]]}}})


def family_of(process):
    if process.poll() is not None:
        return []
    return [head := psutil.Process(process.pid), *head.children(recursive=True)]


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
