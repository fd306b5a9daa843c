"""`vidsum models`."""

import argparse
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from vidsum.cli.console import plain_table, print_remarks, results
from vidsum.cli.quiet import quiet_libraries
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import printable
from vidsum_core.training.run_options import DEFAULT_NAME, NameOptions

if TYPE_CHECKING:
    from vidsum.tasks.registry import ResolvedModel

_VERSION_HELP = "A version's number, latest, an alias such as champion, or a models:/ URI."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action=_list, name=None, json=False)
    actions, commands = parser.add_subparsers(metavar="ACTION"), {}
    for name, action, text in (
        ("list", _list, "List the versions. This is the default."),
        ("show", _show, "Show how a version was made, and why it was or was not promoted."),
        ("promote", _promote, "Make a version the champion."),
        ("rollback", _roll_back, "Undo the last promotion."),
    ):
        commands[name] = actions.add_parser(name, help=text, description=text)
        commands[name].set_defaults(action=action)
        default = "all of them" if name == "list" else DEFAULT_NAME
        commands[name].add_argument("--name", help=f"The model's name in the registry. By default {default}.")
    for name in ("list", "show"):
        commands[name].add_argument("--json", action="store_true", help="Print JSON.")
    commands["show"].add_argument("version", nargs="?", default="champion", help=_VERSION_HELP)
    commands["promote"].add_argument("version", help=_VERSION_HELP)
    commands["promote"].add_argument("--reason", default="by hand", help="Recorded with the version.")
    commands["promote"].add_argument("--force", action="store_true", help="Even if it tested worse.")


def run(arguments: argparse.Namespace) -> int:
    quiet_libraries()
    if arguments.name is not None:
        NameOptions.checked(name=arguments.name)
    arguments.action(arguments)
    return 0


def _list(arguments: argparse.Namespace) -> None:
    from vidsum.tasks.versions import list_versions

    versions = list_versions(arguments.name)
    if arguments.json:
        print(json.dumps([asdict(version) for version in versions], indent=2, default=str))
        return
    if not versions:
        print("No model is registered. `vidsum train` registers one.")
        return
    table = plain_table()
    for title in ("version", "alias", "kind", "held-out tau", "made", "history"):
        table.add_column(title, overflow="fold")
    for version in versions:
        facts = version.facts
        events = [event for event in ("promoted", "rolled_back") if event in facts]
        history = ", ".join(events).replace("_", " ") or ("not promoted" if "verdict" in facts else "")
        cells = (
            version.label,
            ", ".join(version.aliases),
            facts.get("kind", ""),
            facts.get("held_out_tau", ""),
        )
        table.add_row(*map(printable, cells), f"{version.created.astimezone():%Y-%m-%d}", history)
    results.print(table)


def _show(arguments: argparse.Namespace) -> None:
    from vidsum.tasks.versions import describe_version
    from vidsum_core.models.card import read_card

    model = _resolved(arguments)
    version, card = describe_version(model), read_card(model.folder)
    if arguments.json:
        more = {"folder": model.folder, "card": card.model_dump(mode="json")}
        print(json.dumps(asdict(version) | more, indent=2, default=str))
        return
    print(printable(model.label + "".join(f" @{alias}" for alias in version.aliases)))
    lines = dict(sorted(version.facts.items())) | {
        "made": f"{version.created.astimezone():%Y-%m-%d %H:%M}",
        "training": f"{card.recipe} recipe, seed {card.seed}, epoch {card.epoch} kept",
        "MLflow run": version.run_id or "none",
        "folder": str(model.folder),
    }
    for name, text in lines.items():
        print(printable(f"  {name.replace('_', ' '):<17} {text}"))


def _promote(arguments: argparse.Namespace) -> None:
    from vidsum.tasks.versions import champion_label, describe_version, promote
    from vidsum_core.evaluation.promotion import relation_in
    from vidsum_core.models.card import read_card

    model = _resolved(arguments)
    champion = champion_label(model.name)
    if champion == model.label:
        print(f"{model.label} is the champion already.")
        return
    evidence = describe_version(model).facts.get("verdict", "").partition(": ")[2]
    print(printable(f"Evidence: {evidence or 'none was recorded'}."), flush=True)
    relations = {rival: relation_in(evidence, rival) for rival in (champion, "salience")}
    if (
        better := [rival for rival, found in relations.items() if found == "worse than"]
    ) and not arguments.force:
        raise VidsumError(
            f"{model.label} tested worse than {' and '.join(better)}: --force promotes it anyway"
        )
    if evidence and champion not in evidence.replace(",", " ").split():
        print_remarks([f"it has not been compared with {champion}."])
    replaced = promote(model, arguments.reason)
    print(
        f"{model.label} is the champion" + ("." if replaced == "salience" else f", in place of {replaced}.")
    )
    if (space := read_card(model.folder).space).is_external:
        print_remarks([f"its features, {space}, cannot be extracted from a video, so it cannot summarize."])
        return
    if model.name == DEFAULT_NAME:
        print("The service's summarize-archive and make-reel runs use it, unless they name a model.")
    print(f"`vidsum summarize` and `vidsum reel` use it only with --model models:/{model.name}@champion.")


def _roll_back(arguments: argparse.Namespace) -> None:
    from vidsum.tasks.versions import roll_back

    old, new = roll_back(arguments.name or DEFAULT_NAME)
    print(f"Rolled back from {old} to {new}.")


def _resolved(arguments: argparse.Namespace) -> "ResolvedModel":
    from vidsum.tasks.registry import resolve_model

    which = arguments.version
    if not which.startswith("models:"):
        which = (
            f"models:/{arguments.name or DEFAULT_NAME}{'/' if which.isdecimal() else '@'}{which.lstrip('@')}"
        )
    return resolve_model(which)
