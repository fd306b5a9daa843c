import signal
from contextlib import suppress
from types import SimpleNamespace

import pytest
from pydantic import BaseModel, model_serializer

from vidsum.cli.interrupts import stopping_on_interrupt


class Interrupted(BaseModel):
    @model_serializer
    def serialize(self):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def run():
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield SimpleNamespace(on_progress=[])
    assert signal.signal(signal.SIGINT, earlier) is signal.default_int_handler


def test_an_interrupt_that_became_another_error_still_stops(run):
    with pytest.raises(KeyboardInterrupt), stopping_on_interrupt(run):
        Interrupted().model_dump()


def test_a_swallowed_interrupt_stops_at_the_next_tick(run):
    with stopping_on_interrupt(run):
        [tick] = run.on_progress
        tick(0.1)
        with suppress(Exception):
            Interrupted().model_dump()
        with pytest.raises(KeyboardInterrupt):
            tick(0.2)


def test_other_errors_pass(run):
    with pytest.raises(ZeroDivisionError), stopping_on_interrupt(run):
        raise ZeroDivisionError
