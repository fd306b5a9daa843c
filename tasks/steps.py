"""The stages of training and evaluation as named Prefect tasks."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from vidsum_core.base.errors import VidsumError

P = ParamSpec("P")
ResultT = TypeVar("ResultT")


def step(name: str, function: Callable[P, ResultT], /, *args: P.args, **kwargs: P.kwargs) -> ResultT:
    """Call the function as a task in this process. Prefect sees no argument, so it walks no arrays."""
    refusals: list[VidsumError] = []

    @task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)
    def call() -> object:
        try:
            results.append(function(*args, **kwargs))
        except VidsumError as error:  # raised, it would put a traceback in the run's log
            refusals.append(error)
            return Failed(message=str(error))
        return None

    results: list[ResultT] = []
    state = call(return_state=True)
    if refusals:
        raise refusals[0]
    state.result()
    return results[0]
