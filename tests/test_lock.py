"""The file of exact versions that `make` installs."""

import tomllib
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
SYSTEMS = [("linux", "Linux", "x86_64"), ("linux", "Linux", "aarch64"), ("darwin", "Darwin", "arm64")]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]


def locked():
    lines = (ROOT / "requirements-lock.txt").read_text().splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    return [Requirement(line) for group in groups for line in group if not line.startswith("vidsum")]


def test_it_holds_names_and_exact_versions_only():
    for pin in locked():
        assert pin.url is None and [clause.operator for clause in pin.specifier] == ["=="], pin


@pytest.mark.parametrize(("system", "python"), list(product(SYSTEMS, PYTHONS)))
def test_it_satisfies_pyproject(system, python):
    machine = dict(zip(("sys_platform", "platform_system", "platform_machine"), system, strict=True))
    machine |= {"python_version": python, "python_full_version": f"{python}.5"}

    def applying(requirements):
        return [each for each in requirements if each.marker is None or each.marker.evaluate(machine)]

    versions = {canonicalize_name(pin.name): next(iter(pin.specifier)).version for pin in applying(locked())}
    for wanted in applying(declared()):
        version = versions.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is locked at {version}: run `make lock`"
