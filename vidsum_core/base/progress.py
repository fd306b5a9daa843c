"""How long work tells a command or a flow how far it is."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# Entered for each task with its name. What it gives is called with the share that is done, from 0 to 1.
Progress = Callable[[str], AbstractContextManager[Callable[[float], None]]]


def unseen(task: str) -> AbstractContextManager[Callable[[float], None]]:
    return nullcontext(lambda share: None)
