"""Sources behind URLs, on real servers on loopback."""

import json
import shutil

import pytest

from tests.flows.runs import rows_of, videos_in
from tests.support.commands import PATIENCE_SECONDS, QUIET, free_port, is_listening, wait_until
from vidsum_core import Summary, summarize

pytestmark = pytest.mark.slow
KEY, SECRET = "vidsum-test-key", "very-secret-word"


@pytest.fixture
def s3(tmp_path, commands):
    if not (weed := shutil.which("weed")):
        pytest.skip("needs SeaweedFS's `weed` on PATH")
    import s3fs

    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    (tmp_path / "weed").mkdir()
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    commands.start(
        weed, "server", "-s3", f"-dir={tmp_path / 'weed'}", f"-s3.config={tmp_path / 's3.json'}",
        "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=16", "-master.telemetry=false",
        "-s3.port.iceberg=0",
        *(f"-{name}={port}" for name, port in ports.items()), cwd=tmp_path, **QUIET,
    )  # fmt: skip
    wait_until(lambda: is_listening(ports["s3.port"]))
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    env = {"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
    env |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    # A new server can take 15 s over an upload. One that s3fs gave up on would still land, over a later one.
    files = s3fs.S3FileSystem(
        key=KEY,
        secret=SECRET,
        endpoint_url=endpoint,
        client_kwargs={"region_name": "us-east-1"},
        config_kwargs={"read_timeout": PATIENCE_SECONDS},
    )
    files.mkdir("archive")
    return files, env


def assert_no_secret(result, *folders):
    assert SECRET not in result.stdout + result.stderr
    assert [
        path
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and SECRET.encode() in path.read_bytes()
    ] == []


def test_a_bucket_is_a_source(tmp_path, home, commands, s3):
    (files, env), out = s3, tmp_path / "out"
    videos = videos_in(tmp_path / "videos", 3)
    for video in videos[:2]:
        files.put(str(video), f"archive/trips/{video.name}")
    files.pipe("archive/trips/notes.txt", b"not a video")
    result = commands.summarize("s3://archive", "--out", out, env=env)
    assert "2 done, 0 reused, 0 failed" in result.stdout, result.stderr
    assert rows_of(out).path.to_dict() == {
        f"trips/{v.name}": f"s3://archive/trips/{v.name}" for v in videos[:2]
    }
    assert (
        Summary.read(out / "trips/00.mp4/summary.json").segments
        == summarize(videos[0], store=tmp_path / "s").segments
    )
    assert_no_secret(result, out, home)

    files.put(str(videos[2]), "archive/trips/01.mp4")
    assert "1 done, 1 reused" in commands.summarize("s3://archive/", "--out", out, env=env).stdout
    denied = commands.summarize("s3://archive", "--out", out, env=env | {"AWS_SECRET_ACCESS_KEY": "wrong"})
    assert denied.returncode == 2 and "check the address and credentials" in denied.stderr


def test_a_signed_address_keeps_its_secret(tmp_path, home, commands, s3):
    files, out = s3[0], tmp_path / "out"
    files.put(str(videos_in(tmp_path / "videos", 1)[0]), "archive/good.mp4")
    files.pipe("archive/bad.mp4", b"not a video")
    urls = [files.sign(f"archive/{name}") for name in ("good.mp4", "bad.mp4")]
    result = commands.summarize(*urls, "--out", out)
    assert "1 done, 0 reused, 1 failed" in result.stdout, result.stderr
    assert set(rows_of(out).path) == {url.split("?")[0] for url in urls}
    written = [path.read_bytes() for path in (*out.rglob("*"), *home.rglob("*")) if path.is_file()]
    assert not any(
        KEY.encode() in content for content in [*written, (result.stdout + result.stderr).encode()]
    )
