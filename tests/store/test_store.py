import json
import shutil
from functools import partial
from operator import attrgetter

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from tests.support.clips import Clip, write_clip
from vidsum.cli.main import main
from vidsum_core import VidsumError
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.store import Store
from vidsum_core.store.tracks import Track

SHORT = Clip(seconds=2, sound=None)


@pytest.fixture
def stored(tmp_path, home):
    paths = [write_clip(tmp_path / "videos" / f"{seed}.mp4", SHORT.but(seed=seed)) for seed in range(2)]
    return paths, [tracks_of(path, FeatureOptions()).analysis for path in paths]


def test_duckdb_and_pandas_read_the_store_as_one_table(stored, home):
    paths, analyses = stored
    columns = "source, count(*), max(len(direction)), min(feature_space)"
    query = f"select {columns} from read_parquet(?) group by 1 order by 1"
    rows = duckdb.execute(query, [str(home / "store/features/*/*.parquet")]).fetchall()
    assert rows == [(str(path), 4, 1280, str(analyses[0].features.space)) for path in paths]
    table = pd.read_parquet(home / "store/features")
    assert np.array_equal(
        np.stack(table[table.source == str(paths[0])].direction), analyses[0].features.directions
    )


def test_an_analysis_reads_back_as_it_was(stored):
    first, again = stored[1][0], tracks_of(stored[0][0], FeatureOptions()).analysis
    assert (again.info, again.duration_seconds, again.content) == (first.info, 2.0, first.content)
    for name in (
        "measures",
        "features.lengths",
        "features.times_seconds",
        "frames.times_seconds",
        "frames.flags",
    ):
        assert np.array_equal(*map(attrgetter(name), (again, first)))


@pytest.mark.parametrize(
    "damage", [lambda data: data[:100], lambda data: data[:1500] + bytes(50) + data[1550:]]
)
def test_a_damaged_entry_is_computed_again(stored, home, damage):
    [entry] = home.glob(f"store/features/*/{stored[1][0].content}.parquet")
    whole = entry.read_bytes()
    entry.write_bytes(damage(whole))
    assert np.array_equal(
        tracks_of(stored[0][0], FeatureOptions()).analysis.features.directions,
        stored[1][0].features.directions,
    )
    assert entry.read_bytes() == whole


def test_a_newer_format_is_refused_and_kept(stored, home):
    [entry] = home.glob(f"store/features/*/{stored[1][0].content}.parquet")
    table = pq.read_table(entry)
    header = json.loads(table.schema.metadata[b"vidsum"]) | {"format_version": 3}
    pq.write_table(table.replace_schema_metadata({"vidsum": json.dumps(header)}), entry)
    with pytest.raises(VidsumError, match="upgrade vidsum"):
        tracks_of(stored[0][0], FeatureOptions())


def test_pruning_takes_only_what_is_surely_gone(stored, home, capsys):
    paths, analyses = stored
    (home / "store/features/notes.txt").write_text("mine")
    paths[0].unlink()
    assert main(["store", "--prune", "--dry-run"]) == 0
    assert "Would prune 1 analysed video" in capsys.readouterr().out
    assert len(list(home.glob("store/features/*/*"))) == 2
    main(["store", "--prune"])
    shutil.rmtree(paths[1].parent)  # as when a drive is not mounted
    main(["store", "--prune"])
    assert [path.stem for path in home.glob("store/features/*/*")] == [analyses[1].content]
    main(["store", "--prune", "--older-than-days", "0"])
    assert [path.name for path in home.glob("store/[fs]*/**/*") if path.is_file()] == ["notes.txt"]


def test_the_store_lists_its_videos_with_the_paths_that_still_hold_them(stored, home):
    (first, second), analyses = stored
    copy = shutil.copy(first, first.with_name("copy.mp4"))
    tracks_of(copy, FeatureOptions())
    second.write_bytes(second.read_bytes()[::-1])
    assert Store(home / "store").videos() == {
        analyses[0].content: [str(first), str(copy)],
        analyses[1].content: [],
    }


def test_a_new_version_of_a_track_is_made_alone(stored, monkeypatch):
    monkeypatch.delattr("vidsum_core.analysis.tracks.extract")
    tracks = tracks_of(stored[0][0], FeatureOptions())
    made = [
        tracks.derived(Track("mine", version), partial(np.full, 1, value))
        for version, value in [(1, 5), (1, 6), (2, 7)]
    ]
    assert np.concatenate(made).tolist() == [5, 5, 7]
