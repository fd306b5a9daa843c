"""Loopback is reached directly, and everything else through the proxy."""

import os
import sys
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

import httpx
import pytest
import requests

from vidsum.tasks.proxies import keep_loopback_direct


@pytest.fixture(autouse=True)
def _no_proxy_settings():
    others = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with mock.patch.dict(os.environ, others, clear=True):
        yield


@pytest.fixture(scope="module")
def server():
    """It answers with the target of the request, which is a whole URL only if it was asked as a proxy."""

    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(self.path.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as echo:
        threading.Thread(target=echo.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{echo.server_port}"
        echo.shutdown()


@pytest.mark.parametrize("client", [httpx, requests])
@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"])
@pytest.mark.parametrize("exceptions", [{}, {"no_proxy": "a.test"}, {"no_proxy": "", "NO_PROXY": "a.test, "}])
def test_only_loopback_leaves_the_proxy(server, client, variable, exceptions):
    os.environ.update({variable: f"http://{server}"} | exceptions)
    keep_loopback_direct()
    assert client.get(f"http://{server}/api").text == "/api"
    assert client.get("http://videos.test/a.mp4").text == "http://videos.test/a.mp4"
    assert urllib.request.proxy_bypass("localhost:4200")  # which is what Prefect's WebSockets ask
    assert urllib.request.proxy_bypass("a.test") == bool(exceptions)


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_is_no_obstacle(server, scheme):
    os.environ["ALL_PROXY"] = f"{scheme}://{server}"
    keep_loopback_direct()
    assert httpx.get(f"http://{server}/api").text == "/api"


def test_a_star_still_exempts_everything_and_a_second_call_adds_nothing():
    keep_loopback_direct()
    first = dict(os.environ)
    keep_loopback_direct()
    assert dict(os.environ) == first
    os.environ["NO_PROXY"] = "*"
    keep_loopback_direct()
    assert urllib.request.proxy_bypass("videos.test")


def test_the_system_proxy_of_macos_stays_in_use(server, monkeypatch):
    os.environ.update(MLFLOW_TRACKING_URI="http://mlflow.corp.test", PREFECT_API_URL="http://far.test/api")
    with monkeypatch.context() as macos:
        macos.setattr(sys, "platform", "darwin")
        macos.setattr(urllib.request, "getproxies", lambda: {"http": f"http://{server}"})
        macos.setattr(urllib.request, "proxy_bypass", lambda host: host.endswith(".corp.test"))
        keep_loopback_direct()
    assert httpx.get(f"http://{server}/api").text == "/api"
    assert httpx.get("http://far.test/api").text == "http://far.test/api"
    assert urllib.request.proxy_bypass("mlflow.corp.test")
