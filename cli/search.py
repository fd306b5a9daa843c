"""`vidsum search`."""

import argparse
import json
import warnings

from vidsum.cli.arguments import add_options, read_options
from vidsum_core.base.text import clock, printable
from vidsum_core.finding.options import SearchOptions

_FIELDS = "source", "start_seconds", "end_seconds", "score"


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, SearchOptions, positional=["folder", "text"])
    parser.add_argument("--json", action="store_true", help="Print the moments as a JSON list.")


def run(arguments: argparse.Namespace) -> int:
    from vidsum.cli.console import print_remarks
    from vidsum.cli.progress import showing_share
    from vidsum_core.finding.query import search

    options = read_options(arguments, SearchOptions)
    with warnings.catch_warnings(record=True) as caught, showing_share(lambda: "indexing") as show:
        moments = search(**dict(options), on_progress=show)
    print_remarks(dict.fromkeys(str(each.message) for each in caught if each.category is UserWarning))
    if arguments.json:
        print(json.dumps([{name: getattr(each, name) for name in _FIELDS} for each in moments], indent=1))
    for each in [] if arguments.json else moments:
        times = f"{clock(each.start_seconds)}-{clock(each.end_seconds)}"
        print(printable(f"{each.score:.2f}  {times:<15}  {each.source}  {each.said}".rstrip()))
    if not moments:
        asked = f"shows or says {options.text!r}" if options.text else "looks like that"
        print_remarks([f"nothing in {options.folder} {asked}"])
    return 0
