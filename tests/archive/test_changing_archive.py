"""An archive is driven through random changes. After every run, what is promised of its results holds."""

import os
import random
import shutil

import pytest
import xxhash

from vidsum.cli.main import main
from vidsum_core import Summary

# Few names, so that they are often reused.
NAMES = [f"{folder}{name}.mp4" for folder in ("", "trips/") for name in "abc"]
CHANGES = [
    "add",
    "add",
    "copy",
    "rename",
    "swap",
    "move",
    "replace",
    "truncate",
    "delete",
    "edit",
    "edit",
    "delete_results",
    "budget",
    "prune",
]


class World:
    def __init__(self, archive, seed):
        self.archive, self.random = archive, random.Random(seed)
        self.settings = {"budget": "30%"}
        self.made = 0
        self.users_bytes = set()
        self.summarized = set()  # contents whose results the user has not deleted
        self.stored = set()  # contents that need no analysis
        self.add()

    def videos(self):
        return sorted(self.archive.source.rglob("*.mp4"))

    def contents(self):
        return {str(path): xxhash.xxh3_128_hexdigest(path.read_bytes()) for path in self.videos()}

    def some_video(self):
        return self.random.choice(self.videos())

    def some_name(self):
        path = self.archive.source / self.random.choice(NAMES)
        path.parent.mkdir(exist_ok=True)
        return path

    def add(self, name=None):
        self.made += 1
        self.archive.add(name or self.random.choice(NAMES), self.made)

    def replace(self):
        self.add(self.some_video())

    def copy(self):
        footage = self.some_video().read_bytes()
        self.some_name().write_bytes(footage)

    def rename(self):
        self.some_video().replace(self.some_name())

    def swap(self):
        first, second = self.some_video(), self.some_video()
        footage = first.read_bytes()
        first.write_bytes(second.read_bytes()), second.write_bytes(footage)

    def move(self):
        self.archive.source = self.archive.source.rename(f"{self.archive.source}+")

    def truncate(self):
        path = self.some_video()
        path.write_bytes(b"")
        os.utime(path, (0, 0))  # or it would be given a second to grow

    def delete(self):
        if len(self.videos()) > 1:
            self.some_video().unlink()

    def edit(self):
        for page in self.random.sample(
            pages := sorted(self.archive.out.rglob("poster.jpg")), min(len(pages), 1)
        ):
            path = page.with_name(
                self.random.choice(["summary.edl", "summary.mp4", "index.html", "notes.txt"])
            )
            before = path.read_bytes() if path.exists() else b""
            path.write_bytes(edited := before[:-8] + self.random.randbytes(8))
            self.users_bytes = self.users_bytes - {before} | {edited}

    def delete_results(self):
        for file in self.random.sample(
            files := sorted(self.archive.out.rglob("poster.jpg")), min(len(files), 1)
        ):
            self.summarized.discard(
                self.archive.rows().content[str(file.parent.relative_to(self.archive.out))]
            )
            self.users_bytes -= {path.read_bytes() for path in file.parent.iterdir()}
            shutil.rmtree(file.parent)

    def budget(self):
        self.settings = {"budget": self.random.choice(["30%", "60%"]), "video": self.random.random() < 0.7}

    def prune(self):
        main(["store", "--prune"])
        self.stored &= set(self.contents().values())

    def run_and_check(self):
        archive, contents = self.archive, self.contents()
        empty = {path for path in contents if not os.path.getsize(path)}  # noqa: PTH202
        tally = archive.run(**self.settings).tally
        assert {row.path for row in tally.failed} == empty
        analysed = [contents[path] for path in archive.analysed if path not in empty]
        assert len(set(analysed) - self.stored) == len(analysed)
        self.stored |= set(analysed)

        rows = archive.rows()
        present, done = rows[~rows.source_gone], rows[rows.status == "ok"]
        assert sorted(zip(present.path, present.content, strict=True)) == sorted(contents.items())
        for name, listed in (("summary.json", done), ("error.txt", rows.drop(done.index))):
            assert set(archive.out.rglob(name)) == {archive.out / folder / name for folder in listed.index}
        for folder, row in done[~done.source_gone].iterrows():
            summary = Summary.read(archive.out / folder / "summary.json")
            assert (summary.source, summary.settings["budget"]) == (row.path, self.settings["budget"])
        originals = present[(present.status == "ok") & present.duplicate_of.isna()]
        assert sorted(originals.content) == sorted({contents[path] for path in contents.keys() - empty})

        assert self.summarized <= set(done.content)
        self.summarized = set(done.content)
        assert self.users_bytes <= {path.read_bytes() for path in archive.out.rglob("*") if path.is_file()}
        again = archive.run(**self.settings).plan
        assert (again.jobs, again.unlisted, archive.hashed) == ([], {}, [])


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 16))]
)
def test_nothing_is_lost_and_the_list_stays_true(archive, seed):
    world = World(archive, seed)
    for _ in range(10):
        for change in world.random.choices(CHANGES, k=world.random.randint(1, 4)):
            print(change)
            getattr(world, change)()
        world.run_and_check()
