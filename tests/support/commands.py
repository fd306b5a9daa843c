"""Running the real command, and watching what it leaves behind."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
PATIENCE_SECONDS = 600
# Below the ports that the system gives to connections, one of which might take a port before its server does.
# Each process starts at another, for tests that run side by side.
PORTS = iter(range(20_000 + os.getpid() % 100 * 100, 32_000))

FAULTS = """
import ctypes, os, sys, traceback

def strike(event, arguments):
    if event != "open" or not str(arguments[0]).endswith(".mp4"):
        return
    if "open_video" not in [frame.f_code.co_name for frame, _ in traceback.walk_stack(sys._getframe())]:
        return
    name = os.path.basename(arguments[0])
    if name.startswith("segfault"):
        ctypes.string_at(0)
    if name.startswith("hang"):
        ctypes.PyDLL(None).sleep(3600)  # in native code, with the interpreter's lock held
    if name.startswith("glutton"):
        from vidsum_core.base.heartbeat import beat

        kept = []
        while len(kept) < 64:
            kept.append(b"x" * (1 << 25))
            beat()
        ctypes.CDLL(None).sleep(3600)

sys.addaudithook(strike)
"""


class Commands:
    """Every process that these commands start inherits a mark, by which it can be found."""

    def __init__(self):
        self.mark = uuid.uuid4().hex

    def start(self, program, *arguments, env=None, **options):
        return subprocess.Popen(
            [program, *map(str, arguments)],
            # A background job inherits an ignored SIGINT, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            env=os.environ
            | {"VIDSUM_TEST_MARK": self.mark, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
            | {key: str(value) for key, value in (env or {}).items()},
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
            | options,
        )

    def run(self, *words, **options):
        process = self.start(*words, **options)
        stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)

    def summarize(self, *arguments, **options):
        return self.run("vidsum", "summarize", *arguments, **options)

    def alive(self):
        return [
            process
            for process in psutil.process_iter(["environ", "status"])
            if (process.info["environ"] or {}).get("VIDSUM_TEST_MARK") == self.mark
            and process.info["status"] != psutil.STATUS_ZOMBIE
        ]

    def kill_all(self):
        # In rounds, since one may start another just before it dies.
        while alive := self.alive():
            for process in alive:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def with_faults(folder):
    """An environment in which opening segfault*.mp4, hang*.mp4 or glutton*.mp4 as a video does just that."""
    return with_start_up(folder, FAULTS)


def with_start_up(folder, code):
    """An environment in which every Python process first runs the code."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": folder}


def under_prefect(folder):
    """An environment in which a folder is a flow with Dask's workers. The profile is not active, so a server starts."""
    (folder / "profiles.toml").write_text('[profiles.team]\nPREFECT_API_URL = "http://127.0.0.1:9/api"\n')
    return {"PREFECT_PROFILES_PATH": folder / "profiles.toml"}


def dead_proxy():
    """An environment in which all traffic is meant for a closed port."""
    names = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy")
    return dict.fromkeys(names, f"http://127.0.0.1:{free_port()}") | {
        "NO_PROXY": "",
        "no_proxy": "intranet.test",
    }


def wait_until(find, seconds=180, what="it", pause_seconds=0.02):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause_seconds)
    return found


def free_port():
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is left")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
