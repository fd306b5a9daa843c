"""`vidsum open`."""

import argparse
import signal
import threading
import webbrowser
from contextlib import suppress

from vidsum.cli.arguments import add_options, read_options
from vidsum_core.editor.options import OpenOptions


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, OpenOptions, positional=["folder"])


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, OpenOptions)

    from vidsum.tasks.registry import look_up
    from vidsum_core.editor.server import serve
    from vidsum_core.editor.workspace import Workspace

    def announce(address: str) -> None:
        print(f"Editing {options.folder}. Ctrl-C stops.\n{address}", flush=True)
        if options.browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a render under way is cleared away
    with suppress(KeyboardInterrupt):
        serve(Workspace(options, look_up), announce)
    return 0
