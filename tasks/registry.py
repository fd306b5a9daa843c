"""Looking models up in MLflow's registry. MLflow is imported only when there is a registry to ask."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum.tasks.tracking import connected, registry_exists, tracking_uri
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.text import some_of
from vidsum_core.scoring.choice import FoundModel
from vidsum_core.training.run_options import DEFAULT_NAME

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities.model_registry import ModelVersion, RegisteredModel

CHAMPION = "champion"
_URI = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>[\w-]+)|/(?P<version>[0-9]{1,9}|latest)/?)")


@dataclass(frozen=True)
class ResolvedModel(FoundModel):
    folder: Path  # a copy under VIDSUM_HOME
    name: str
    version: int


def version_uri(name: str, version: int | str) -> str:
    return f"models:/{name}/{version}"


def look_up(uri: str | None) -> ResolvedModel | None:
    """The core's `Registry`."""
    return default_champion() if uri is None else resolve_model(uri)


def resolve_model(uri: str) -> ResolvedModel:
    """`uri` is models:/NAME@ALIAS, models:/NAME/VERSION or models:/NAME/latest."""
    parts = _URI.fullmatch(uri.strip())
    if parts is None:
        raise VidsumError(f"{uri!r} is no registry URI: write models:/NAME@champion or models:/NAME/VERSION")
    check_registry_exists(parts["name"])
    with connected() as client:
        return _cached(client, _find_version(client, parts["name"], parts["alias"] or parts["version"]))


def default_champion(name: str = DEFAULT_NAME) -> ResolvedModel | None:
    if not registry_exists():
        return None
    with connected() as client:
        model = find_model(client, name)
        if model is None or CHAMPION not in model.aliases:
            return None
        return _cached(client, client.get_model_version(name, model.aliases[CHAMPION]))


def check_registry_exists(name: str) -> None:
    if not registry_exists():
        raise _no_model(name)


def find_model(client: "MlflowClient", name: str) -> "RegisteredModel | None":
    from mlflow import MlflowException

    try:
        return client.get_registered_model(name)
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise


def required_model(client: "MlflowClient", name: str) -> "RegisteredModel":
    if (model := find_model(client, name)) is None:
        raise _no_model(name, [other.name for other in client.search_registered_models()])
    return model


def find_version(client: "MlflowClient", name: str, number: int | str) -> "ModelVersion | None":
    from mlflow import MlflowException

    try:
        return client.get_model_version(name, str(number))
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            return None
        raise


def _no_model(name: str, others: Sequence[str] = ()) -> VidsumError:
    remedy = f"it has {some_of(others)}" if others else "register one with `vidsum train`"
    return VidsumError(f"the registry has no model {name!r}: {remedy}")


def _find_version(client: "MlflowClient", name: str, which: str) -> "ModelVersion":
    model = required_model(client, name)
    if which == "latest":
        number = str(max((int(version.version) for version in model.latest_versions), default=0))
    elif (number := model.aliases.get(which, which if which.isdecimal() else None)) is None:
        option = "" if name == DEFAULT_NAME else f" --name {name}"
        remedy = (
            f"choose a version with `vidsum models promote VERSION{option}`"
            if which == CHAMPION
            else "`vidsum models list` shows the aliases"
        )
        raise VidsumError(f"the model {name!r} has no alias {which!r}: {remedy}")
    if (version := find_version(client, name, number)) is None:
        raise VidsumError(f"the model {name!r} has no version {which}: `vidsum models list` shows them")
    return version


def _cached(client: "MlflowClient", version: "ModelVersion") -> ResolvedModel:
    # Numbers start again in another registry, or after a model is deleted, so they are not the key.
    folder = vidsum_home() / "models" / key_of(version.source, version.creation_timestamp)
    with locked(folder.with_suffix(".lock")):
        if not _is_whole(folder):
            _download(client, version, folder)
    return ResolvedModel(
        version_uri(version.name, version.version), folder, version.name, int(version.version)
    )


def _download(client: "MlflowClient", version: "ModelVersion", folder: Path) -> None:
    from mlflow.artifacts import download_artifacts

    source, uri = client.get_model_version_download_uri(version.name, version.version), tracking_uri()
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        copy = Path(scratch, "copy")
        copy.mkdir()
        fetched = Path(download_artifacts(source, dst_path=str(copy), tracking_uri=uri, registry_uri=uri))
        if not _is_whole(fetched):
            raise VidsumError(
                f"{version_uri(version.name, version.version)} is damaged, or is no model that this vidsum "
                "can read: choose another version"
            )
        shutil.rmtree(folder, ignore_errors=True)
        fetched.rename(folder)


def _is_whole(folder: Path) -> bool:
    from vidsum_core.models.saved import load_model

    try:
        load_model(folder)
    except VidsumError:
        return False
    return True
