import pytest

from vidsum_core.base.urls import public_url, without_credentials


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("s3://KEY:se/cr+et@bucket/a.mp4", "s3://bucket/a.mp4"),
        ("cannot list ftp://me:p@ss@host:21/a.mp4 (denied)", "cannot list ftp://host:21/a.mp4 (denied)"),
        ("url='https://host/a.mp4?X-Amz-Signature=abc&b=c'", "url='https://host/a.mp4'"),
        ("http://host:80/me@work/a.mp4", "http://host:80/me@work/a.mp4"),
        ("s3://bucket/me@work/why?.mp4", "s3://bucket/me@work/why?.mp4"),
        ("/videos/a?b@c.mp4", "/videos/a?b@c.mp4"),
    ],
)
def test_credentials_go_and_names_stay(text, clean):
    assert without_credentials(text) == clean


@pytest.mark.parametrize(
    "signature",
    [
        "X-Amz-Date={}&X-Amz-Signature={}",
        "Expires={}&Signature={}&Key-Pair-Id=k",
        "se={}&sig={}&sp=r",
        "token={}{}",
    ],
)
def test_a_new_signature_is_the_same_video(signature):
    for name, expected in (("", "https://host/get"), ("id=7&", "https://host/get?id=7")):
        assert {public_url(f"https://me:pw@host/get?{name}{signature.format(n, n)}") for n in "12"} == {
            expected
        }


def test_an_unknown_parameter_tells_videos_apart_and_is_not_shown():
    first, second = (public_url(f"https://host/get?ticket=hush{n}") for n in "12")
    assert first != second and "hush" not in first + second
