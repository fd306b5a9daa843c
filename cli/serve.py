"""`vidsum serve`."""

import argparse
import shlex
import shutil
import signal
import sys
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum.cli.arguments import add_options, read_options
from vidsum.deployments.service_options import ServeOptions

if TYPE_CHECKING:
    from vidsum.deployments.schedule import Kind, Schedule
    from vidsum.deployments.service import Service


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, ServeOptions)
    parser.add_argument(
        "--print-yaml",
        action="store_true",
        help="Start nothing, and print the deployments as a prefect.yaml.",
    )


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, ServeOptions)
    from vidsum.deployments.definitions import prefect_yaml
    from vidsum.deployments.schedule import read_schedules
    from vidsum.deployments.service import running_service

    schedules = read_schedules(options.summarize, options.retrain)
    if arguments.print_yaml:
        print(prefect_yaml(*schedules), end="")
        return 0
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job starts with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    print("Starting...", file=sys.stderr)
    try:
        with running_service(options, schedules) as service:
            print(_directions(service, schedules), flush=True)
            service.watch()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
    return 0


def _directions(service: "Service", schedules: "list[Schedule]") -> str:
    from urllib.request import getproxies

    from vidsum.deployments.schedule import default_schedule_file
    from vidsum.deployments.service import logs_folder
    from vidsum_core.base.urls import without_credentials

    api_url, proxies = without_credentials(service.api_url), getproxies()
    past_proxy = f"no_proxy={shlex.quote(proxies['no'])} " if proxies.keys() > {"no"} else ""

    def when(kind: "Kind") -> str:
        times = (
            f"cron {each.cron} ({each.timezone}), from {each.file}" for each in schedules if each.kind == kind
        )
        return next(times, f"not scheduled; to schedule it, write {default_schedule_file(kind)}")

    return f"""\
Prefect     {api_url.rstrip("/").removesuffix("/api")}
MLflow      {without_credentials(service.mlflow_url)}
Summaries   {when("summarize")}
Retraining  {when("retrain")}
Logs        {logs_folder()}

To summarize an archive, run this in another terminal, with your own absolute paths:

  export PREFECT_API_URL={shlex.quote(api_url)} DO_NOT_TRACK=1
  {past_proxy}{_prefect_command()} deployment run summarize-archive/default -p source=/videos -p out=/summaries --watch

Ready. Ctrl-C stops it all."""


def _prefect_command() -> str:
    """By its full path where the environment is not activated."""
    beside = Path(sysconfig.get_path("scripts"), "prefect")
    return (
        "prefect"
        if shutil.which("prefect") == str(beside) or not beside.exists()
        else shlex.quote(str(beside))
    )
