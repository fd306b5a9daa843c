from fractions import Fraction
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import opentimelineio as otio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.outputs.exports.samples import AWKWARD_NAMES, edit_of, info_of, summary_of
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.outputs.exports.frames import FrameGrid

FILM, NTSC, NTSC_60 = Fraction(24000, 1001), Fraction(30000, 1001), Fraction(60000, 1001)
ADAPTERS = {"otio": "otio_json", "edl": "cmx_3600", "xml": "fcp_xml"}


def text_of(suffix, summary, info):
    return export_files(edit_of(summary, info), [suffix])[f"summary.{suffix}"].decode()


def read_back(suffix, summary, info, rate=25):
    # An EDL does not state its rate.
    arguments = {"rate": float(rate)} if suffix == "edl" else {}
    return otio.adapters.read_from_string(text_of(suffix, summary, info), ADAPTERS[suffix], **arguments)


def frames(track):
    ranges = [clip.source_range for clip in track]
    return [(round(span.start_time.value), round(span.end_time_exclusive().value)) for span in ranges]


@pytest.mark.parametrize("suffix", ADAPTERS)
@pytest.mark.parametrize(
    ("rate", "timecode", "first_frame"),
    [
        (Fraction(25), None, 0),
        (Fraction(25), "10:00:00:07", 900_007),
        (FILM, "01:00:00:00", 86_400),
        (NTSC, None, 0),
        (NTSC, "01:00:00:00", 108_000),
        (NTSC, "01:00:00;00", 107_892),
        (NTSC_60, "00:01:00;04", 3600),
    ],
)
@pytest.mark.parametrize(("digits", "delay_seconds"), [(6, 0), (3, 0.083)], ids=["mp4", "late-matroska"])
def test_reads_back_to_the_frames_of_the_summary(suffix, rate, timecode, first_frame, digits, delay_seconds):
    chosen = [(0, 1), (1799, 1803), (17_981, 17_983), (800_003, 800_101)]
    parts = [[round(float(frame / rate) + delay_seconds, digits) for frame in part] for part in chosen]
    info = info_of(frame_rate=rate, start_timecode=timecode, first_frame_seconds=delay_seconds)
    timeline = read_back(suffix, summary_of(parts, cuts=(0, 36_000)), info, rate)
    assert timeline.audio_tracks()
    for track in timeline.tracks:
        assert frames(track) == [(first_frame + start, first_frame + end) for start, end in chosen]
        assert track[0].source_range.start_time.rate == pytest.approx(float(rate), abs=1e-9)
        assert track[0].media_reference.target_url == "file:///videos/trips/rome.mov"


@pytest.mark.parametrize(
    ("timecode", "mode", "event", "display"),
    [
        ("00:59:00;02", "DROP FRAME", "00:59:59;02 01:00:01;02 00:00:00;00 00:00:02;00", "DF"),
        ("00:59:00:02", "NON-DROP FRAME", "00:59:59:02 01:00:01:02 00:00:00:00 00:00:02:00", "NDF"),
    ],
)
def test_timecode_is_counted_as_the_source_counts_it(timecode, mode, event, display):
    summary = summary_of([(59.059, 61.061)], cuts=(0, 100))
    info = info_of(frame_rate=NTSC, start_timecode=timecode)
    lines = text_of("edl", summary, info).splitlines()
    assert lines[:2] == ["TITLE: Summary of rome.mov", f"FCM: {mode}"]
    assert lines[3] == f"001  AX       AA/V  C        {event}"
    stated = ElementTree.fromstring(text_of("xml", summary, info)).find(".//file/timecode")
    assert (stated.findtext("string"), stated.findtext("displayformat")) == (timecode, display)


@pytest.mark.parametrize(
    ("own", "standard"),
    [
        ("1", 24),
        ("10", 30),
        ("25/2", 25),
        ("15000/1001", NTSC),
        ("179/6", NTSC),
        ("2997/100", NTSC),
        ("100", 50),
        ("120000/1001", NTSC_60),
    ],
)
@pytest.mark.parametrize("suffix", ["edl", "xml"])
def test_a_rate_without_timecode_keeps_its_times_at_a_rate_with_one(suffix, own, standard):
    info = info_of(frame_rate=Fraction(own), start_timecode="01:00:00:00")
    track = read_back(suffix, summary_of([(6, 18)]), info, standard).tracks[0]
    hour = 3600 * round(standard)
    assert frames(track) == [(hour + round(6 * standard), hour + round(18 * standard))]


@pytest.mark.parametrize(("own", "stated"), [("25/2", 12.5), ("179/6", 179 / 6), ("2997/125", 24000 / 1001)])
def test_otio_counts_the_sources_own_frames_at_any_rate(own, stated):
    rate = Fraction(own)
    track = read_back("otio", summary_of([(7 / rate, 101 / rate)]), info_of(frame_rate=rate)).tracks[0]
    assert frames(track) == [(7, 101)]
    assert track[0].source_range.start_time.rate == stated


@given(st.sampled_from([NTSC, NTSC_60, FILM, Fraction(50)]), st.booleans(), st.integers(0, 2_000_000))
def test_start_timecode_agrees_with_the_librarys_count(rate, drop, frame):
    label = otio.opentime.to_timecode(
        otio.opentime.RationalTime(frame, float(rate)), float(rate), drop and rate in (NTSC, NTSC_60)
    )
    assert FrameGrid.native(info_of(frame_rate=rate, start_timecode=label)).first_frame == frame


@pytest.mark.parametrize("suffix", ADAPTERS)
@pytest.mark.parametrize("name", [*AWKWARD_NAMES, "a\n002  AX V C\x01.mp4"])
def test_names_stay_text_and_links_find_the_source(suffix, name):
    track = read_back(suffix, summary_of(source=f"/videos/{name}"), info_of()).tracks[0]
    assert len(track) == 2
    assert track[0].name == name.replace("\n", "\ufffd").replace("\x01", "\ufffd")
    assert unquote(urlsplit(track[0].media_reference.target_url).path) == f"/videos/{name}"


@pytest.mark.parametrize("suffix", ADAPTERS)
def test_a_silent_remote_source(suffix):
    timeline = read_back(suffix, summary_of(source="s3://bucket/rome.mov"), info_of(has_sound=False))
    assert [track.kind for track in timeline.tracks] == ["Video"]
    assert timeline.tracks[0][0].media_reference.target_url == "s3://bucket/rome.mov"


def test_a_part_shorter_than_a_frame_keeps_one():
    track = read_back("edl", summary_of([(1, 1.004)]), info_of(frame_rate=Fraction(240)), 60).tracks[0]
    assert frames(track) == [(60, 61)]
