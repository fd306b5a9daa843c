import shutil

import pytest

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    """Closed after each module, since Playwright's event loop would disturb other tests."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def complaints():
    """What the browser objected to. A test that expects something takes it out."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def page(browser, complaints):
    def note_network(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            complaints.append(request.url)

    def note_dialog(dialog):
        complaints.append(f"{dialog.type} {dialog.message}")
        dialog.accept()

    with browser.new_context(viewport={"width": 1280, "height": 800}, offline=True) as context:
        context.set_default_timeout(15_000)
        context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        context.on("weberror", lambda error: complaints.append(str(error.error)))
        context.on("request", note_network)
        context.on("dialog", note_dialog)
        yield context.new_page()
