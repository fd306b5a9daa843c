"""The terminal. Users' names are printed as they are, never read as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from vidsum_core.base.text import printable

results = Console(markup=False, highlight=False, emoji=False)
remarks = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_remarks(lines: Iterable[str], kind: str = "Note", style: str = "yellow") -> None:
    for line in lines:
        remarks.print(f"{kind}: {printable(line)}", style=style)


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
