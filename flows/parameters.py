"""Flow parameters generated from the declaration of the settings."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import Field

from vidsum.flows.deployable import described
from vidsum_core.base.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)
ResultT = TypeVar("ResultT")


def parameters_from(
    options: type[OptionsT], first: Sequence[str] = ()
) -> Callable[[Callable[[OptionsT], ResultT]], Callable[..., ResultT]]:
    """Turn `f(options)` into a function with one typed, described parameter per setting. Put it under `@flow`.

    The UI's form has the required settings and those in `first` at its top.
    """
    order = {name: index for index, name in enumerate(first)}

    def decorate(function: Callable[[OptionsT], ResultT]) -> Callable[..., ResultT]:
        parameters = [
            inspect.Parameter(
                name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=inspect.Parameter.empty if field.is_required() else field.default,
                annotation=Annotated[field.annotation, Field(description=described(name, field.description))],
            )
            for name, field in sorted(
                options.offered_fields().items(),
                key=lambda item: (not item[1].is_required(), order.get(item[0], len(order))),
            )
        ]
        signature = inspect.Signature(parameters)

        def flat(*args: Any, **kwargs: Any) -> ResultT:
            return function(options.checked(**signature.bind(*args, **kwargs).arguments))

        # Not functools.wraps: Prefect would follow __wrapped__ back to the one-argument signature.
        for attribute in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(flat, attribute, getattr(function, attribute))
        flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        flat.__signature__ = signature  # type: ignore[attr-defined]
        return flat

    return decorate
