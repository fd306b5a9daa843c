"""The recording date and the subtitles stay with the summary. The place does not."""

import av
import pytest

from tests.support.media import H264, PATTERN, RENDERERS, edit_at, ffmpeg
from vidsum_core.editing.edit import Edit
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import subtitles_of
from vidsum_core.outputs.encode import encode_edit

SRT = """1
00:00:00,200 --> 00:00:00,800
<i>Où est passé l'été ?</i>

2
00:00:01,100 --> 00:00:02,050
left out

3
00:00:02,200 --> 00:00:03,500
Très bien,
à côté du café

4
00:00:02,600 --> 00:00:02,800
at once
"""
TWO_LINES = "Très bien,\nà côté du café"
RETIMED = [
    (0.2, 0.8, "Où est passé l'été ?"),
    (1.2, 1.6, TWO_LINES),
    (1.6, 1.8, f"{TWO_LINES}\nat once"),
    (1.8, 2, TWO_LINES),
]
PARTS = (0, 1), (2, 3)


@pytest.fixture(params=RENDERERS)
def rendered(request, tmp_path):
    def render(edit):
        RENDERERS[request.param](edit, tmp_path / "out")
        return tmp_path / "out"

    return render


def tracks_in(path):
    return [
        (
            track.language,
            [(round(cue.start_seconds, 2), round(cue.end_seconds, 2), cue.text) for cue in track.cues],
        )
        for track in subtitles_of(SourceFile.of(path))
    ]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("creation_time=2021-06-05T10:00:00Z", "2021-06-05T10:00:00Z"),
        (
            "com.apple.quicktime.creationdate=2019-01-01T01:30:00+0200 -movflags use_metadata_tags",
            "2018-12-31T23:30:00Z",
        ),
        ("creation_time=1970-01-01T00:00:09Z", None),
    ],
)
def test_the_date_stays_and_the_place_does_not(tmp_path, rendered, tags, expected):
    edit = edit_at(
        ffmpeg(f"{PATTERN} {H264} -metadata location=+12.3456+065.4321/ -metadata {tags}", tmp_path / "a.mov")
    )
    assert edit.parts[0].footage.header.recorded_at == expected
    with av.open(path := rendered(edit)) as summary:
        assert summary.metadata.get("creation_time") == (expected and expected.replace("Z", ".000000Z"))
        assert (
            not [name for name in summary.metadata if "location" in name]
            and b"12.3456" not in path.read_bytes()
        )


@pytest.mark.parametrize("codec", ["srt", "ass"])
def test_subtitle_tracks_are_retimed(tmp_path, rendered, codec):
    (tmp_path / "words.srt").write_text(SRT, "utf-8")
    inputs = f"{PATTERN} -f lavfi -i sine=d=4 -i {tmp_path}/words.srt"
    path = ffmpeg(
        f"{inputs} {H264} -c:a pcm_alaw -c:s {codec} -metadata:s:s language=fra", tmp_path / "clip.mkv"
    )
    assert tracks_in(rendered(edit_at(path, *PARTS))) == [("fra", RETIMED)]


@pytest.mark.parametrize(
    ("name", "encoding", "language"),
    [
        ("a [1].srt", "utf-8-sig", "und"),
        ("a [1].fr.SRT", "cp1252", "fra"),
        ("a [1].mp4.fra.srt", "utf-16", "fra"),
    ],
)
def test_subtitles_beside_the_video_are_retimed(tmp_path, name, encoding, language):
    (tmp_path / name).write_text(SRT, encoding, newline="\r\n")
    (tmp_path / "a [1].2.srt").write_text(SRT, "utf-8")  # of another video
    (tmp_path / "a [1].de.vtt").write_bytes(bytes(range(256)))
    encode_edit(edit_at(ffmpeg(f"{PATTERN} {H264}", tmp_path / "a [1].mp4"), *PARTS), tmp_path / "out", 1)
    assert tracks_in(tmp_path / "out") == [(language, RETIMED)]


def test_subtitles_are_found_beside_a_video_in_a_bucket(tmp_path):
    files = pytest.importorskip("fsspec").filesystem("memory")
    files.pipe(
        {
            "/bucket/a.mp4": ffmpeg(f"{PATTERN} {H264}", tmp_path / "a.mp4").read_bytes(),
            "/bucket/a.de.srt": SRT.encode(),
        }
    )
    [(language, cues)] = tracks_in("memory://bucket/a.mp4")
    files.rm("/bucket", recursive=True)
    assert (language, cues[0]) == ("deu", RETIMED[0])


def test_subtitles_of_several_sources_become_one_track(tmp_path):
    parts = ()
    for name in "ab":
        (tmp_path / f"{name}.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:01.500\n{name}\n")
        parts += edit_at(ffmpeg(f"{PATTERN} {H264}", tmp_path / f"{name}.mp4"), (1, 2)).parts
    encode_edit(Edit(parts), tmp_path / "out", 1)
    assert tracks_in(tmp_path / "out") == [("und", [(0, 0.5, "a"), (1, 1.5, "b")])]


@pytest.mark.parametrize(
    "text",
    [
        "[iso : 100] [latitude: 12.345678] [longitude: 65.432100]",
        "F/2.8, GPS (65.4321, 12.3456, 19)",
        "50km/h N12.34567 E65.43210",
    ],
)
def test_a_log_of_the_position_is_not_a_subtitle(tmp_path, rendered, text):
    (tmp_path / "drone.SRT").write_text(f"1\n00:00:00,000 --> 00:00:01,000\n{text}\n")
    assert tracks_in(rendered(edit_at(ffmpeg(f"{PATTERN} {H264}", tmp_path / "drone.mp4")))) == []
