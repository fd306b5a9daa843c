"""Just enough of WebDriver BiDi to drive a stock Firefox, under the names that Playwright gives it."""

import json
import re
import shutil
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import pytest
from websockets.sync.client import connect

from tests.support.commands import wait_until

_KEYS = {"Space": " ", "Enter": "\ue007"}


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]
        self._call(
            "browsingContext.setViewport", context=self._context, viewport={"width": 1280, "height": 800}
        )
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(
            move=lambda x, y: self._point({"type": "pointerMove", "x": round(x), "y": round(y)}),
            down=lambda: self._point({"type": "pointerDown", "button": 0}),
            up=lambda: self._point({"type": "pointerUp", "button": 0}),
        )

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        code, target = f"JSON.stringify(({expression}) ?? null)", {"context": self._context}
        answer = self._call("script.evaluate", expression=code, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def _press(self, key):
        actions = [{"type": kind, "value": _KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._call(
            "input.performActions",
            context=self._context,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )

    def _point(self, action):
        self._call(
            "input.performActions",
            context=self._context,
            actions=[{"type": "pointer", "id": "mouse", "actions": [action]}],
        )

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(60))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]


@contextmanager
def firefox_tab(commands, profile):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    profile.mkdir()
    with (profile / "log").open("w") as log:
        words = "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", 0
        commands.start(program, *words, stdout=log, stderr=log, env={"HOME": profile})
    address = wait_until(
        lambda: re.search(r"ws://127\.0\.0\.1:\d+", (profile / "log").read_text()), 60, "Firefox"
    )
    with connect(f"{address[0]}/session", proxy=None) as socket:
        yield Tab(socket)
