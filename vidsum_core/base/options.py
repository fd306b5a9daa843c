"""The base of every group of settings.

A setting is a pydantic field with its default, range and help text. The command line, the flows'
parameters and the reference in the docs are all generated from those fields.
"""

from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from vidsum_core.base.errors import VidsumError

ItemT = TypeVar("ItemT")


def listed(value: ItemT | list[ItemT]) -> list[ItemT]:
    """A flow's parameter takes one value as well as a list."""
    return value if isinstance(value, list) else [value]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", protected_namespaces=(), defer_build=True)
    NOT_OFFERED: ClassVar[tuple[str, ...]] = ()  # inherited settings that mean nothing here

    @classmethod
    def offered_fields(cls) -> dict[str, FieldInfo]:
        return {name: field for name, field in cls.model_fields.items() if name not in cls.NOT_OFFERED}

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build the settings, or raise a `VidsumError` that names the bad value and what is allowed."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "value_error":
                raise VidsumError(str(problem["ctx"]["error"])) from None
            name = problem["loc"][0]
            if problem["type"] == "missing":
                raise VidsumError(f"{name} is required") from None
            if problem["type"] == "extra_forbidden":
                known = ", ".join(cls.model_fields)
                raise VidsumError(f"there is no setting {name!r}: choose from {known}") from None
            rule = problem["msg"].removeprefix("Input ")
            raise VidsumError(f"{name} {problem['input']!r} {rule}") from None
