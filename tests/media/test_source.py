import pytest

from vidsum_core.base.urls import without_credentials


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
