"""A Prefect API for the length of one command: `python -m vidsum.deployments.embedded_server PORT`."""

import asyncio
import gc
import os
import sys
import threading
import time

import uvicorn

from vidsum.deployments.prefect_api import prefect_folder
from vidsum_core.base.heartbeat import locked

_STOP_SECONDS = 4
_SETTINGS = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    "PREFECT_API_DATABASE_MIGRATE_ON_START": "false",
    "PREFECT_UI_ENABLED": "false",
    # Automations need a server that stays up, and these two cost as much as recording the task runs.
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
}


def prepare_database() -> None:
    """Create or upgrade the database, safely against a second server and against a kill."""
    import prefect

    folder = prefect_folder()
    marker = folder / "database-version"
    with locked(folder / "database.lock"):
        made_by = marker.read_text() if marker.exists() else None
        if made_by == prefect.__version__ and (folder / "prefect.db").exists():
            return
        for half_made in folder.glob("prefect.db*") if made_by is None else ():
            half_made.unlink()
        asyncio.run(_migrate())
        marker.write_text(prefect.__version__)


async def _migrate() -> None:
    from prefect.server.database import provide_database_interface

    database = provide_database_interface()
    await database.create_db()
    await (await database.engine()).dispose()


def _stop_when_input_closes(servers: list[uvicorn.Server]) -> None:
    while os.read(0, 1024):
        pass
    for server in servers:
        server.should_exit = True  # an orderly stop writes the last task runs
        time.sleep(_STOP_SECONDS)
    os._exit(0)


def main(port: int) -> None:
    os.environ.update(_SETTINGS)
    servers: list[uvicorn.Server] = []
    threading.Thread(target=_stop_when_input_closes, args=[servers], daemon=True).start()
    gc.disable()  # collecting during the imports finds nothing, and slows them
    from prefect.server.api.server import create_app

    prepare_database()
    app = create_app(ephemeral=True, final=True)
    gc.freeze()
    gc.enable()
    servers.append(uvicorn.Server(uvicorn.Config(app, "127.0.0.1", port, log_level="error")))
    servers[0].run()
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
