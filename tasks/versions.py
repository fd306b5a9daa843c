"""The versions of registered models: what is recorded of each, and which is the champion."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from vidsum.tasks.registry import (
    CHAMPION,
    ResolvedModel,
    check_registry_exists,
    find_model,
    find_version,
    required_model,
    version_uri,
)
from vidsum.tasks.tracking import connected, registry_exists
from vidsum_core.base.errors import VidsumError, check_format_version

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion, RegisteredModel

TAG_PREFIX = "vidsum."
_FORMER_CHAMPIONS = TAG_PREFIX + "former_champions"
_LAST_RETRAINING = TAG_PREFIX + "last_retraining."  # and the kind of model
_FORMAT_VERSION = 1
_MOST_FORMER_CHAMPIONS = 500  # what a tag can hold


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    aliases: list[str]
    created: datetime
    run_id: str | None
    facts: dict[str, str]  # vidsum's tags: kind, feature_space, held_out_tau, verdict and so on

    @property
    def label(self) -> str:
        return version_uri(self.name, self.number)


def list_versions(name: str | None = None) -> list[Version]:
    """Of one model or of all, newest first."""
    if name:
        check_registry_exists(name)
    elif not registry_exists():
        return []
    with connected() as client:
        models = [required_model(client, name)] if name else _pages(client.search_registered_models)
        versions = [
            _described(model, version)
            for model in models
            for version in _pages(partial(client.search_model_versions, f'name = "{model.name}"'))
        ]
    return sorted(versions, key=lambda version: (version.name, -version.number))


def describe_version(model: ResolvedModel) -> Version:
    with connected() as client:
        version = client.get_model_version(model.name, str(model.version))
        return _described(required_model(client, model.name), version)


def champion_label(name: str) -> str:
    with connected() as client:
        return _label(name, _champion(required_model(client, name)))


def promote(model: ResolvedModel, reason: str) -> str:
    """Make it the champion, and name what it replaces."""
    with connected() as client:
        registered = required_model(client, model.name)
        current = _champion(registered)
        if current != model.version:
            # The history first: a rollback skips an entry that is still the champion.
            _remember(client, model.name, [*_former_champions(registered), current])
            _note(client, model.name, model.version, "promoted", reason)
            client.set_registered_model_alias(model.name, CHAMPION, str(model.version))
        return _label(model.name, current)


def roll_back(name: str) -> tuple[str, str]:
    """Undo the last promotion, and name the old and the new champion. Before the first there was salience."""
    check_registry_exists(name)
    with connected() as client:
        registered = required_model(client, name)
        current, former = _champion(registered), _former_champions(registered)
        if current is None:
            raise VidsumError(f"the model {name!r} has no champion, so there is nothing to roll back")
        while former and former[-1] and (former[-1] == current or not find_version(client, name, former[-1])):
            former.pop()
        restored = former.pop() if former else None
        if restored is None:
            client.delete_registered_model_alias(name, CHAMPION)
        else:
            client.set_registered_model_alias(name, CHAMPION, str(restored))
        _remember(client, name, former)
        _note(client, name, current, "rolled_back", f"to {_label(name, restored)}")
    return _label(name, current), _label(name, restored)


def last_retraining(name: str, kind: str) -> str | None:
    """The key of the inputs that the last retraining saw through to its verdict."""
    with connected() as client:
        model = find_model(client, name)
        return None if model is None else model.tags.get(_LAST_RETRAINING + kind)


def record_verdict(model: ResolvedModel, verdict: str) -> None:
    with connected() as client:
        _note(client, model.name, model.version, "verdict", verdict)


def record_retraining(name: str, kind: str, inputs_key: str) -> None:
    with connected() as client:
        client.set_registered_model_tag(name, _LAST_RETRAINING + kind, inputs_key)


def _champion(model: "RegisteredModel") -> int | None:
    return int(model.aliases[CHAMPION]) if CHAMPION in model.aliases else None


def _label(name: str, number: int | None) -> str:
    return "salience" if number is None else version_uri(name, number)


def _former_champions(model: "RegisteredModel") -> list[int | None]:
    """Oldest first, with None for a time without one."""
    if _FORMER_CHAMPIONS not in model.tags:
        return []
    history = json.loads(model.tags[_FORMER_CHAMPIONS])
    check_format_version(history["format_version"], _FORMAT_VERSION, f"the history of {model.name!r}")
    return list(history["versions"])


def _remember(client: "MlflowClient", name: str, former: list[int | None]) -> None:
    history = {"format_version": _FORMAT_VERSION, "versions": former[-_MOST_FORMER_CHAMPIONS:]}
    client.set_registered_model_tag(name, _FORMER_CHAMPIONS, json.dumps(history))


def _note(client: "MlflowClient", name: str, number: int, event: str, text: str) -> None:
    dated = f"{text} ({datetime.now(UTC):%Y-%m-%d %H:%M} UTC)"
    client.set_model_version_tag(name, str(number), TAG_PREFIX + event, dated)


def _described(model: "RegisteredModel", version: "ModelVersion") -> Version:
    return Version(
        name=model.name,
        number=int(version.version),
        aliases=[alias for alias, number in model.aliases.items() if int(number) == int(version.version)],
        created=datetime.fromtimestamp(version.creation_timestamp / 1000, UTC),
        run_id=version.run_id,
        facts={
            key.removeprefix(TAG_PREFIX): value
            for key, value in version.tags.items()
            if key.startswith(TAG_PREFIX)
        },
    )


def _pages(search: Callable[..., Any]) -> Iterator[Any]:
    page = search()
    yield from page
    while page.token:
        page = search(page_token=page.token)
        yield from page
