"""The stages of training and evaluation as named Prefect tasks."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Failed

from vidsum_core.base.errors import VidsumError

P = ParamSpec("P")
ResultT = TypeVar("ResultT")


def step(name: str, function: Callable[P, ResultT], /, *args: P.args, **kwargs: P.kwargs) -> ResultT:
    """Call the function as a task in this process. Prefect sees no argument, so it walks no arrays."""

    def start(attempt: Callable[[], object]) -> State[Any]:
        @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
        def call() -> object:
            return attempt()

        return call(return_state=True)

    return through_task(start, lambda: function(*args, **kwargs))


def through_task(start: Callable[[Callable[[], object]], State[Any]], work: Callable[[], ResultT]) -> ResultT:
    """The result and any `VidsumError` go around Prefect, and the task that `start` runs gets only a state."""
    results: list[ResultT] = []
    refusals: list[VidsumError] = []

    def attempt() -> State[Any] | None:
        try:
            results.append(work())
        except VidsumError as error:  # raised, it would put a traceback in the run's log
            refusals.append(error)
            return Failed(message=str(error))
        return None

    state = start(attempt)
    if refusals:
        raise refusals[0]
    state.result()
    return results[0]
