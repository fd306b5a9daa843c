"""The entry point. Each command is a module with `configure(parser)` and `run(arguments) -> exit status`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from vidsum_core.base.errors import VidsumError

COMMANDS = {
    "summarize": "Summarize videos, or folders of them.",
    "reel": "Make one short film from many videos.",
    "search": "Find moments by what they show or say, or by example.",
    "open": "Watch, edit and search the results in the browser.",
    "store": "Show the size of the feature store, or prune it.",
    "dataset": "Import public annotations, or build a data set from your own labels.",
    "train": "Train a model and register it.",
    "evaluate": "Measure a model, or anyone's scores, against people's.",
    "models": "List, show, promote and roll back registered models.",
    "serve": "Run the Prefect server, the MLflow UI and the deployments.",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="vidsum", description="Short summaries of large video archives.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, text in COMMANDS.items():
        command = commands.add_parser(name, help=text, description=text)
        if words[:1] == [name]:  # only the chosen command is imported
            import_module(f"vidsum.cli.{name}").configure(command)
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        parser.exit(
            2, f"vidsum: {_unknown_word(unknown[0], commands.choices.get(arguments.command, parser))}\n"
        )
    if arguments.command is None:
        if arguments.version:
            print("vidsum", import_module("importlib.metadata").version("vidsum"))
            return 0
        parser.print_help()
        return 2
    try:
        return int(import_module(f"vidsum.cli.{arguments.command}").run(arguments))
    except (VidsumError, OSError) as error:
        print(f"vidsum: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("vidsum: stopped", file=sys.stderr)
        return 130


def _unknown_word(word: str, command: argparse.ArgumentParser) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.partition("=")[0], command._option_string_actions, n=1, cutoff=0.8)
    remedy = f"did you mean {close[0]}?" if close else f"see `{command.prog} --help`"
    return f"{word!r} is not understood: {remedy}"
