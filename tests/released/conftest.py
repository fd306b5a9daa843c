import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.released.make import ROOT


@pytest.fixture
def released(tmp_path, monkeypatch):
    """What the first release stored, as the current folder. Its paths are changed to lie in that folder."""
    root = tmp_path / "released"
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        archive.extractall(root, filter="data")
    for record in root.rglob(".vidsum.json"):
        _relocate_results(record, root)
    with closing(sqlite3.connect(root / "home/mlflow/mlflow.db")) as database, database:
        for table, column in [
            ("experiments", "artifact_location"),
            ("runs", "artifact_uri"),
            ("model_versions", "source"),
            ("model_versions", "storage_location"),
        ]:
            database.execute(f"update {table} set {column} = replace({column}, ?, ?)", (str(ROOT), str(root)))
    shutil.rmtree(root / "home/models")  # copies, which would hide a registry that cannot be read
    monkeypatch.setenv("VIDSUM_HOME", str(root / "home"))
    monkeypatch.chdir(root)
    return root


def _relocate_results(record, root):
    summary = record.with_name("summary.json")
    text = record.read_text()
    if summary.exists():
        size = summary.stat().st_size
        summary.write_text(summary.read_text().replace(str(ROOT), str(root)))
        text = text.replace(f'"summary.json":{size}', f'"summary.json":{summary.stat().st_size}')
    record.write_text(text.replace(str(ROOT), str(root)))
