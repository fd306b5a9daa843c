"""Command-line arguments generated from the declaration of the settings."""

import argparse
from collections.abc import Collection
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from vidsum_core.base.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)


def add_options(
    parser: argparse.ArgumentParser,
    options: type[Options],
    positional: Collection[str] = (),
    several: Collection[str] = (),
) -> None:
    """A flag for each field. Values stay text: the settings convert and check them.

    A flag for a list can be repeated. One in `several` also takes many values at once.
    """
    for name, field in options.offered_fields().items():
        kinds = _alternatives(field.annotation)
        many = any(get_origin(kind) in (list, tuple) for kind in kinds)
        text = field.description or ""
        if not field.is_required() and field.default not in (None, False, [], ()):
            text += f" (default: {field.default})"
        spec: dict[str, Any] = {"help": text.replace("%", "%%"), "default": argparse.SUPPRESS}
        if name in positional:
            nargs = "+" if many else None
            # With nargs="?", argparse would not take the value after a flag.
            parser.add_argument(
                name, metavar=name.upper(), nargs=nargs, **spec
            ).required = field.is_required()
            continue
        if kinds == [bool]:
            spec["action"] = "store_true" if field.default is False else argparse.BooleanOptionalAction
        elif get_origin(kinds[0]) is Literal and len(kinds) == 1:
            spec["metavar"] = "|".join(map(str, get_args(kinds[0])))
        elif many:
            spec |= {"action": "extend", "nargs": "+"} if name in several else {"action": "append"}
        parser.add_argument("--" + name.replace("_", "-"), required=field.is_required(), **spec)


def read_options(arguments: argparse.Namespace, options: type[OptionsT]) -> OptionsT:
    return options.checked(
        **{key: value for key, value in vars(arguments).items() if key in options.model_fields}
    )


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) in (Union, UnionType):
        return [kind for kind in get_args(annotation) if kind is not NoneType]
    return [annotation]
