import subprocess
import sys

import pytest

from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.marks import NO_MARKS
from vidsum_core.outputs.stored_marks import MARKS_FOLDER, change_marks, marked_contents, read_marks

CONTENT, OTHER = "a" * 32, "b" * 32
MARKER = """
import sys
from pathlib import Path
from vidsum_core.outputs.stored_marks import change_marks
print(flush=True), input()
for second in range(int(sys.argv[2]), 120, 4):
    change_marks(Path(sys.argv[1]), "a" * 32, lambda marks: marks.keep(second, second + 1))
"""


def test_marks_belong_to_one_content_and_can_be_withdrawn(tmp_path):
    marks = change_marks(tmp_path, CONTENT, lambda marks: marks.keep(1, 5).drop(2, 3))
    assert read_marks(tmp_path, CONTENT) == marks == NO_MARKS.keep(1, 2).drop(2, 3).keep(3, 5)
    assert not read_marks(tmp_path, OTHER)
    assert marked_contents(tmp_path) == {CONTENT}
    change_marks(tmp_path, CONTENT, lambda marks: marks.clear(0, 9))
    assert not marked_contents(tmp_path)


def test_two_processes_lose_none_of_each_others_marks(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", MARKER, tmp_path, "0"], **pipes) as first,
        subprocess.Popen([sys.executable, "-c", MARKER, tmp_path, "2"], **pipes) as second,
    ):
        for child in (first, second):
            child.stdout.readline()
        for child in (first, second):
            child.stdin.write(b"\n")
            child.stdin.flush()
    assert read_marks(tmp_path, CONTENT).with_verdict("keep") == [(at, at + 1) for at in range(0, 120, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "damaged"),
        ('{"format_version": 1, "marks": [3]}', "damaged"),
        ('{"format_version": 2}', "upgrade"),
    ],
)
def test_marks_that_cannot_be_read_are_never_overwritten(tmp_path, text, message):
    path = tmp_path / MARKS_FOLDER / f"{CONTENT}.json"
    path.parent.mkdir()
    path.write_text(text)
    with pytest.raises(VidsumError, match=message):
        change_marks(tmp_path, CONTENT, lambda marks: marks.keep(0, 1))
    assert path.read_text() == text
