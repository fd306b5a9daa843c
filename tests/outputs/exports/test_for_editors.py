"""What an editing program needs besides the cuts: channels, links, the pixels' shape, and the file's place."""

from fractions import Fraction
from xml.etree import ElementTree

import pytest

from tests.outputs.exports.samples import AWKWARD_NAMES, edit_of, footage_of, info_of, summary_of
from tests.support.media import H264, PATTERN, edit_at, ffmpeg
from vidsum_core import VidsumError
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.settings import SummaryOptions


def tree_of(edit, suffix):
    return ElementTree.fromstring(export_files(edit, [suffix])[f"summary.{suffix}"])


def texts(element, path):
    return [found.text for found in element.iterfind(path)]


def test_each_channel_has_a_track_that_is_linked_to_the_picture(tmp_path):
    sounds = "-f lavfi -i sine=d=4:r=44100 -map 0 -map 1 -map 1 -ac:a:0 2 -metadata:s:a:0 language=eng"
    edit = edit_at(
        ffmpeg(f"{PATTERN} {sounds} -metadata:s:a:1 language=fra {H264}", tmp_path / "a.mov"), (0, 1), (2, 3)
    )
    root = tree_of(edit, "xml")
    assert texts(root, ".//file/media/audio/channelcount") == ["2", "1"]
    assert texts(root, ".//file/media/audio/audiochannel/sourcechannel") == ["1", "2", "3"]
    assert texts(root, ".//file/media/audio/samplecharacteristics/samplerate") == ["44100"] * 2
    tracks = root.findall(".//sequence/media/*/track")
    assert [texts(track, "clipitem/sourcetrack/trackindex") for track in tracks[1:]] == [
        [n] * 2 for n in "123"
    ]
    assert [track.findtext("clipitem/enabled") for track in tracks[1:]] == ["TRUE", "TRUE", "FALSE"]
    for number, clips in enumerate(zip(*(track.findall("clipitem") for track in tracks), strict=True), 1):
        for clip in clips:
            assert texts(clip, "link/linkclipref") == [each.get("id") for each in clips]
            assert texts(clip, "link/mediatype") == ["video", "audio", "audio", "audio"]
            assert texts(clip, "link/trackindex") == ["1", "1", "2", "3"]
            assert texts(clip, "link/clipindex") == [str(number)] * 4
            assert texts(clip, "link/groupindex") == ["1", "1"]
    asset = tree_of(edit, "fcpxml").find("resources/asset")
    assert [asset.get(name) for name in ("audioSources", "audioChannels", "audioRate")] == ["2", "3", "44100"]


@pytest.mark.parametrize(
    ("size", "aspect", "name", "anamorphic"),
    [
        ((1920, 1080), "1", "square", "FALSE"),
        ((1440, 1080), "4/3", "HD-(1440x1080)", "FALSE"),
        ((720, 576), "64/45", "PAL-601", "TRUE"),
        ((720, 576), "16/15", "PAL-601", "FALSE"),
        ((720, 480), "32/27", "NTSC-601", "TRUE"),
        ((1000, 500), "2", None, None),
    ],
)
def test_the_picture_is_stated_as_it_is_stored(size, aspect, name, anamorphic):
    aspect = Fraction(aspect)
    info = info_of(width=round(size[0] * aspect), height=size[1])
    edit = edit_of(summary_of(), info, stored_size=size, pixel_aspect=aspect, first_field="upper")
    file, sequence = (
        [
            tree_of(edit, "xml").find(path).findtext(tag)
            for tag in ("width", "pixelaspectratio", "anamorphic", "fielddominance")
        ]
        for path in (".//file/media/video/samplecharacteristics", ".//format/samplecharacteristics")
    )
    assert file == [str(size[0]), name, anamorphic, "upper"]
    assert sequence == (file if name else ["2000", "square", "FALSE", "upper"])
    stated = tree_of(edit, "fcpxml").findall("resources/format")[1]
    assert (int(stated.get("width")), Fraction(int(stated.get("paspH", 1)), int(stated.get("paspV", 1)))) == (
        size[0],
        aspect,
    )


def film():
    ntsc = footage_of(
        f"/videos/{AWKWARD_NAMES[3]}", info_of(frame_rate=Fraction(30000, 1001), start_timecode="01:00:00;00")
    )
    silent = footage_of("/videos/b.mp4", info_of(has_sound=False))
    return Edit((Part(ntsc, 1.001, 3.003, 1), Part(silent, 4, 5, 1), Part(ntsc, 1.001, 3.003, 1)))


def test_a_silent_source_leaves_a_gap_in_the_sound():
    root = tree_of(film(), "xml")
    assert texts(root, ".//sequence/media/video/track/clipitem/start") == ["0", "60", "90"]
    assert texts(root, ".//sequence/media/audio/track/clipitem/start") == ["0", "90"] * 2


def test_fcpxml_counts_in_whole_frames_from_each_sources_timecode():
    root, frame = tree_of(film(), "fcpxml"), Fraction(1001, 30000)
    clips = root.findall("event/project/sequence/spine/asset-clip")
    times = [
        [Fraction(clip.get(name).removesuffix("s")) for name in ("offset", "start", "duration")]
        for clip in clips
    ]
    start = (107_892 + 30) * frame
    assert times == [[0, start, 60 * frame], [60 * frame, 4, 30 * frame], [90 * frame, start, 60 * frame]]
    assets = [root.find(f"resources/asset[@id='{clip.get('ref')}']") for clip in clips]
    assert [asset.get("name") for asset in assets] == [AWKWARD_NAMES[3], "b.mp4", AWKWARD_NAMES[3]]
    assert [asset.get("hasAudio") for asset in assets] == ["1", None, "1"]
    assert root.find(f"resources/format[@id='{assets[1].get('format')}']").get("frameDuration") == "1/25s"
    assert assets[1].find("media-rep").get("src") == "file:///videos/b.mp4"


@pytest.mark.parametrize(
    ("source", "path_map", "url"),
    [
        ("/videos/a b/c.mov", ["/videos/=/Volumes/my disk/"], "file:///Volumes/my%20disk/a%20b/c.mov"),
        ("/videos/a/c.mov", ["/videos/a=Z:\\footage", "/videos=/other"], "file:///Z:/footage/c.mov"),
        ("/videos/c.mov", ["/videos=\\\\nas\\share"], "file://nas/share/c.mov"),
        ("/videos2/c.mov", ["/videos=/other"], "file:///videos2/c.mov"),
        ("/year=2020/c.mov", ["/year=2020=/other"], "file:///other/c.mov"),
        ("s3://bucket/a/c d.mov", ["s3://key:secret@bucket=/mnt"], "file:///mnt/a/c%20d.mov"),
    ],
)
def test_timelines_point_at_the_editors_copy(source, path_map, url):
    options = SummaryOptions(path_map=path_map)
    files = export_files(
        edit_of(summary_of(source=source), info_of()), ["otio", "edl", "xml", "fcpxml"], options.path_map
    )
    assert all(url in content.decode() for content in files.values()) and "secret" not in repr(options)


def test_a_path_map_needs_both_sides():
    with pytest.raises(VidsumError, match="must be a folder, =, and an absolute path"):
        SummaryOptions.checked(path_map="/videos=footage")
