import http.server
import threading

import av
import numpy as np
import pytest

from tests.support.awkward import H264, TS
from tests.support.clips import X264, number_in, read_back, write_clip
from tests.support.media import ffmpeg
from vidsum_core import VidsumError, summarize
from vidsum_core.media.samples import SampledVideo
from vidsum_core.media.source import SourceFile


def samples_of(path, decoder="pyav"):
    video = SampledVideo(SourceFile.of(path), "2", 96, decoder)
    return video, list(video)


@pytest.mark.parametrize(
    "clip",
    [
        H264.but(container_options={"movflags": "+faststart"}),
        H264.but(suffix="mkv"),
        H264.but(suffix="flv"),
        H264.but(suffix="avi", codec="mpeg4", options={}, sound=None),
    ],
    ids=lambda clip: clip.suffix,
)
def test_a_truncated_file_is_summarized_as_far_as_it_goes(tmp_path, clip):
    path = write_clip(tmp_path / f"cut.{clip.suffix}", clip)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    summary = summarize(path, "100%", out=tmp_path / "out")
    assert summary.status == "partial"
    assert 2 < summary.duration_seconds < 4.5
    assert f"read {summary.duration_seconds:.1f} s of 6." in summary.problem
    numbers = [number_in(pixels) for _, pixels in read_back(tmp_path / "out" / path.name / "summary.mp4")[0]]
    assert numbers[:50] == list(range(50))


@pytest.mark.parametrize("clip", [H264, TS], ids=["mp4", "ts"])
def test_damage_midway_is_marked_and_the_rest_is_read(tmp_path, clip):
    path = write_clip(tmp_path / f"hurt.{clip.suffix}", clip.but(sound=None))
    data = bytearray(path.read_bytes())
    data[len(data) * 4 // 10 : len(data) // 2] = np.random.default_rng(0).bytes(
        len(data) // 2 - len(data) * 4 // 10
    )
    path.write_bytes(data)
    video, samples = samples_of(path)
    assert "damaged" in video.problem
    assert (
        samples[-1].time_seconds == pytest.approx(number_in(samples[-1].pixels) / 25)
        and samples[-1].time_seconds > 5
    )
    with pytest.raises(VidsumError, match="decord"):
        samples_of(path, "decord")


@pytest.mark.parametrize(("suffix", "sector_bytes"), [("vob", 2048), ("ts", 188)])
def test_a_recording_split_between_sectors_is_whole(tmp_path, suffix, sector_bytes):
    coding = "-c:v mpeg2video -q:v 2 -bf 2 -flags +ildct+ilme"
    whole = ffmpeg(
        f"-f lavfi -i testsrc2=s=320x240:r=25:d=3 {coding}", tmp_path / f"whole.{suffix}"
    ).read_bytes()
    for share in (0.4, 0.5, 0.6):
        split = int(len(whole) * share) // sector_bytes * sector_bytes
        for half in (whole[:split], whole[split:]):
            (tmp_path / "half").write_bytes(half)
            assert samples_of(tmp_path / "half")[0].problem is None


def test_an_edit_that_starts_before_the_first_frame_is_not_a_file_cut_off(tmp_path):
    whole = write_clip(tmp_path / "whole.mp4", H264.but(options=X264 | {"bf": "0", "g": "5"}, sound=None))
    path = ffmpeg(f"-i {whole} -c copy -bsf:v setts=pts=PTS:dts=DTS-2/TB", tmp_path / "clip.mp4")
    data = bytearray(path.read_bytes())
    start = data.index(b"elst") + 16
    data[start : start + 4] = bytes(4)  # now two seconds before the first frame is shown
    path.write_bytes(data)
    video, samples = samples_of(path)
    assert video.problem is None and number_in(samples[0].pixels) == 0


def test_causes_are_named(tmp_path):
    whole = write_clip(tmp_path / "whole.mp4").read_bytes()
    with av.open(tmp_path / "whole.mp4") as source, av.open(tmp_path / "sound.mp4", "w") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        for packet in source.demux(audio=0):
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    for content, cause in [
        (b"", "is empty"),
        (b"Dear diary,\n" * 100, "holds text"),
        ((tmp_path / "sound.mp4").read_bytes(), "sound but no video"),
        (whole[: len(whole) // 2], "has no index"),
        (bytes(5000), "not in a known video format"),
    ]:
        (tmp_path / "bad.mp4").write_bytes(content)
        with pytest.raises(VidsumError, match=cause):
            samples_of(tmp_path / "bad.mp4")


@pytest.mark.parametrize("decoder", ["pyav", "decord"])
def test_a_playlist_opens_nothing_else(tmp_path, monkeypatch, decoder):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    write_clip(tmp_path / "other.ts", TS)
    monkeypatch.chdir(tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\n{}\n#EXT-X-ENDLIST\n"
        address = f"http://127.0.0.1:{server.server_port}/other.ts"
        for text in (
            "ffconcat version 1.0\nfile other.ts\n",
            playlist.format("other.ts"),
            playlist.format(address),
        ):
            (tmp_path / "list.mp4").write_text(text)
            with pytest.raises(VidsumError, match="playlist"):
                samples_of(tmp_path / "list.mp4", decoder)
        server.shutdown()
    assert requests == []


@pytest.mark.parametrize(
    ("clip", "message"),
    [
        (
            H264.but(suffix="mkv", codec="ffv1", options={}, size=(16400, 16), seconds=0.1, sound=None),
            "16384 pixels",
        ),
        (H264.but(suffix="mkv", times=(0, 1, 2, 201 * 3600), sound=None), "201 hours, past the limit of 200"),
    ],
)
def test_limits(tmp_path, clip, message):
    with pytest.raises(VidsumError, match=message):
        SampledVideo(SourceFile.of(write_clip(tmp_path / "huge.mkv", clip)), "2", 96)
