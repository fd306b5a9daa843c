"""Errors that a user can act on. Each message names the cause and, where there is one, the remedy."""


class VidsumError(Exception):
    """Shown to the user as one sentence, without a traceback."""


class UnreadableVideoError(VidsumError):
    """The fault lies in the file, so trying again is useless until the file changes."""


class TransientError(VidsumError):
    """The fault may be gone in a moment, so the work is tried again."""


def check_format_version(found: object, newest: int, what: object) -> None:
    """Refuse stored data that this release cannot read."""
    if not isinstance(found, int) or not 1 <= found <= newest:
        raise VidsumError(
            f"{what} has format version {found}, and this vidsum reads up to {newest}: upgrade vidsum"
        )
