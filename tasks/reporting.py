"""Prefect sends states and logs in the background. Light to import."""

CATCH_UP_SECONDS = 5


def send_what_is_left() -> None:
    """Before this process is killed, which would lose them, or its server stops, which would hold up the exit."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all(timeout=CATCH_UP_SECONDS)
    APILogWorker.drain_all(timeout=CATCH_UP_SECONDS)
