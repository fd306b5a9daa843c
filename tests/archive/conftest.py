"""Whole runs, with the work done in this process."""

from concurrent.futures import Future

import pandas as pd
import pytest

from tests.support.clips import Clip, write_clip
from vidsum_core.archive import faults, stages
from vidsum_core.archive.plan import plan_archive
from vidsum_core.archive.run import Run
from vidsum_core.archive.video_work import work_on
from vidsum_core.features import extract
from vidsum_core.scoring.choice import choose_model
from vidsum_core.settings import ArchiveOptions
from vidsum_core.video.source import SourceFile

SHORT = Clip(seconds=2, sound=None)


class InProcess:
    count = cores_each = cores_a_machine = 1

    def submit(self, batch, guard):
        future = Future()
        future.set_result([work_on(job) for job in batch])
        return future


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
            run = Run(plan_archive(options, choose_model("salience", options)), 60)
            before_work()
            run.work(InProcess())
            run.write_manifest()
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

    spy(extract, "extract", Archive.analysed)
    spy(SourceFile, "content_hash", Archive.hashed)
    spy(stages, "encode_parts", Archive.rendered)
    return Archive()
