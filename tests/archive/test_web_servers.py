"""Sources on plain web servers, which the tests start on this machine."""

import os
import socket
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.clips import Clip
from vidsum_core import VidsumError
from vidsum_core.media import source
from vidsum_core.media.source import SourceFile


class Plain(SimpleHTTPRequestHandler):
    """`python -m http.server`, which sends no ranges."""

    def log_message(self, *_):
        pass


class ById(Plain):
    """Tells neither a file's length nor its time."""

    def translate_path(self, path):
        return super().translate_path(f"/{parse_qs(urlsplit(path).query)['id'][0]}.mp4")

    def send_header(self, keyword, value):
        if keyword not in ("Content-Length", "Last-Modified"):
            super().send_header(keyword, value)


class WithRanges(Plain):
    def do_GET(self):
        if "Range" not in self.headers:
            return super().do_GET()
        whole = Path(self.translate_path(self.path)).read_bytes()
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {first}-{last}/{len(whole)}")
        self.send_header("Content-Length", str(len(whole[first : last + 1])))
        self.end_headers()
        return self.wfile.write(whole[first : last + 1])


@pytest.fixture
def serve(archive):
    servers = []

    def start(handler):
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=archive.source)))
        threading.Thread(target=servers[-1].serve_forever, args=[0.02]).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def test_a_server_without_ranges_works_and_its_gone_files_are_shown_as_gone(archive, serve):
    archive.add("a.mp4")
    gone, url = archive.add("b.mp4", 1), serve(Plain) + "/"
    assert str(archive.run(url).tally) == "2 done, 0 reused, 0 failed"
    gone.unlink()
    assert archive.run(url).plan.reused == 1
    assert archive.rows().source_gone.to_dict() == {"a.mp4": False, "b.mp4": True}


def test_a_server_without_ranges_is_not_asked_again_until_the_file_changes(archive, serve):
    class Counting(Plain):
        def do_GET(self):
            asked.append(self.path)
            super().do_GET()

    asked, video = [], archive.add("a.mp4", clip=Clip(seconds=4))
    url = serve(Counting) + "/a.mp4"
    assert archive.run(url).tally.done == 1
    assert len(asked) == 3, "for its hash, to try a range, and for the copy"
    os.utime(archive.add("a.mp4", 1, Clip(seconds=6)), (0, 1e9))
    with SourceFile.of(url).open() as first, SourceFile.of(url).open() as second:
        assert (first.read(9), second.read(), first.read()) == (
            (whole := video.read_bytes())[:9],
            whole,
            whole[9:],
        )


def test_a_file_whose_server_tells_no_version_is_fetched_afresh(archive, serve):
    file = SourceFile.of(serve(ById) + "/get?id=1")
    for seed in range(2):
        video = archive.add("1.mp4", seed)
        with file.open() as opened:
            assert opened.read() == video.read_bytes()


def test_videos_that_differ_only_in_their_query_stay_apart_and_signatures_stay_out(archive, serve, home):
    archive.add("1.mp4"), archive.add("2.mp4", 1)
    url = serve(ById)
    for signature in ("hush1", "hush2"):
        run = archive.run(*(f"{url}/get?id={number}&Signature={signature}" for number in "12"))
        assert str(run.tally) == "2 done, 0 reused, 0 failed"
    assert archive.analysed == archive.rendered == []
    assert archive.rows().path.tolist() == [f"{url}/get?id=1", f"{url}/get?id=2"]
    assert archive.rows().content.nunique() == 2
    written = [path for path in (*archive.out.rglob("*"), *home.rglob("*")) if path.is_file()]
    assert not any(b"hush" in path.read_bytes() for path in written)


def test_a_source_is_fetched_through_the_proxy(archive, serve, monkeypatch):
    class Proxy(Plain):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("http://videos.test"))

    video = archive.add("a.mp4")
    monkeypatch.setenv("http_proxy", serve(Proxy))
    files, path = source.remote_files("http://videos.test/a.mp4")
    assert files.cat_file(path) == video.read_bytes()


def test_nothing_is_staged_for_a_server_with_ranges(archive, serve, monkeypatch):
    archive.add("a.mp4")
    monkeypatch.setattr(source, "Download", None)
    assert str(archive.run(serve(WithRanges) + "/a.mp4").tally) == "1 done, 0 reused, 0 failed"


def test_a_server_that_never_answers_is_given_up(archive, monkeypatch):
    monkeypatch.setattr(source, "_SILENCE_SECONDS", 0.2)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(VidsumError, match="does not answer"),
    ):
        archive.run(f"http://127.0.0.1:{silent.getsockname()[1]}/a.mp4")
