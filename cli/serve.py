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
    from vidsum.deployments.schedule import RetrainSchedule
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
    from vidsum.deployments.schedule import read_schedule
    from vidsum.deployments.service import running_service

    schedule = read_schedule(options.retrain)
    if arguments.print_yaml:
        print(prefect_yaml(schedule), end="")
        return 0
    for stop in (signal.SIGINT, signal.SIGTERM):  # a script's background job starts with SIGINT ignored
        signal.signal(stop, signal.default_int_handler)
    print("Starting...", file=sys.stderr)
    try:
        with running_service(options, schedule) as service:
            print(_directions(service, schedule), flush=True)
            service.watch()
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
    return 0


def _directions(service: "Service", schedule: "RetrainSchedule | None") -> str:
    from vidsum.deployments.schedule import default_schedule_file
    from vidsum.deployments.service import logs_folder
    from vidsum_core.base.urls import without_credentials

    api_url = without_credentials(service.api_url)
    retraining = f"not scheduled; to schedule it, write {default_schedule_file()}"
    if schedule:
        retraining = f"cron {schedule.cron} ({schedule.timezone}), from {schedule.file}"
    return f"""\
Prefect     {api_url.rstrip("/").removesuffix("/api")}
MLflow      {without_credentials(service.mlflow_url)}
Retraining  {retraining}
Logs        {logs_folder()}

To summarize an archive, run this in another terminal, with your own absolute paths:

  export PREFECT_API_URL={shlex.quote(api_url)} DO_NOT_TRACK=1
  {_prefect_command()} deployment run summarize-archive/default -p source=/videos -p out=/summaries --watch

Ready. Ctrl-C stops it all."""


def _prefect_command() -> str:
    """By its full path where the environment is not activated."""
    beside = Path(sysconfig.get_path("scripts"), "prefect")
    return (
        "prefect"
        if shutil.which("prefect") == str(beside) or not beside.exists()
        else shlex.quote(str(beside))
    )
