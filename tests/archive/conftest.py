"""Whole runs, with the work done in this process."""

import pandas as pd
import pytest

from tests.support.clips import Clip, write_clip
from vidsum_core.analysis import tracks
from vidsum_core.archive.plan import plan_archive
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs import folder
from vidsum_core.runner import faults
from vidsum_core.runner.local import this_process
from vidsum_core.runner.run import Run
from vidsum_core.settings import ArchiveOptions

SHORT = Clip(seconds=2, sound=None)


@pytest.fixture
def archive(tmp_path, home, monkeypatch):
    monkeypatch.setattr(faults, "_RETRY_DELAYS_SECONDS", (0, 0))

    class Archive:
        source, out = tmp_path / "videos", tmp_path / "out"
        analysed, hashed, rendered = [], [], []

        def add(self, name, seed=0, clip=SHORT):
            made = write_clip(tmp_path / f"made.{clip.suffix}", clip.but(seed=seed))
            (self.source / name).parent.mkdir(parents=True, exist_ok=True)
            return made.replace(self.source / name)

        def run(self, *sources, before_work=lambda: None, **settings):
            for calls in (self.analysed, self.hashed, self.rendered):
                calls.clear()
            options = ArchiveOptions(
                source=[str(s) for s in sources or [self.source]], **{"out": self.out} | settings
            )
            run = Run(plan_archive(options), 60)
            before_work()
            run.work(this_process)
            return run

        def names_in(self, folder):
            return {path.name for path in (self.out / folder).iterdir() if not path.name.startswith(".")}

        def rows(self):
            return pd.read_parquet(self.out / "manifest.parquet").set_index("folder")

    def spy(owner, name, calls):
        real = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda source, *rest: (calls.append(str(source)), real(source, *rest))[1]
        )

    spy(tracks, "extract", Archive.analysed)
    spy(SourceFile, "content_hash", Archive.hashed)
    spy(folder, "encode_edit", Archive.rendered)
    return Archive()
