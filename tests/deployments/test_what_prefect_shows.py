"""A run with failures, as an automation and as Prefect's UI see it."""

import shutil

import pytest

from tests.deployments.servers import Terminal, eventually
from tests.outputs.pages.conftest import browser  # noqa: F401
from tests.support.commands import wait_until

pytestmark = pytest.mark.slow

GOOD = "Rome [2024] *best*.mp4"
BAD = "<b>x\\|`y` ![z](z), and then a name that goes on for longer than the table is wide_20190812_000123.mp4"
CAUSE = "the file holds text, not video"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, videos):
    folder = tmp_path_factory.mktemp("shown")
    (folder / "videos").mkdir()
    shutil.copy(videos[0].path, folder / "videos" / GOOD)
    (folder / "videos" / BAD).write_text("not a video")
    return folder


@pytest.fixture(scope="module")
def served(folder):
    with Terminal(folder).serving() as served:
        yield served


@pytest.fixture(scope="module")
def automation(served):
    trigger = {"type": "event", "posture": "Reactive", "expect": ["prefect.flow-run.SomeFailed"]}
    return served.api.call(
        "POST", "/automations/", name="tell", trigger=trigger, actions=[{"type": "do-nothing"}]
    )


@pytest.fixture(scope="module")
def run(served, automation, folder):
    as_from_the_form = {"source": f"{folder}/videos\n", "out": f"{folder}/out\n", "budget": "20%\n"}
    return served.api.finish("summarize-archive", **as_from_the_form)


@pytest.fixture
def page(browser, served):  # noqa: F811
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.route(lambda url: not url.startswith(served.prefect_url), lambda route: route.abort())
    return page


def test_an_automation_matches_new_failures_and_not_known_ones(served, automation, run, folder):
    assert (run["state_name"], run["state_type"]) == ("SomeFailed", "COMPLETED")
    triggered = {"event": {"name": ["prefect.automation.triggered"]}}
    [event] = eventually(lambda: served.api.call("POST", "/events/filter", filter=triggered)["events"], "it")
    assert automation["id"] in event["resource"]["prefect.resource.id"]
    again = served.api.finish("summarize-archive", source=folder / "videos", out=folder / "out", budget="20%")
    assert again["state_name"] == "Completed" and "1 failed" in again["state"]["message"]


def test_the_log_names_the_failure_and_ends_with_the_results(served, run, folder):
    def whole_log():
        logs = sorted(served.api.of_run("logs", run), key=lambda log: log["timestamp"])
        return [log["message"] for log in logs] if "Finished in state SomeFailed" in str(logs) else None

    *earlier, results, _ = eventually(whole_log, "the log")
    assert results == f"1 done, 0 reused, 1 failed. Results: {folder}/out/index.html"
    assert f"{folder}/videos/{BAD} failed: {CAUSE}" in earlier and "Traceback" not in str(earlier)


def test_the_tasks_are_named_after_their_videos_and_none_is_rolled_back(served, run):
    def states():
        tasks = {task["name"]: task["state_name"] for task in served.api.of_run("task_runs", run)}
        return (
            tasks if {GOOD, BAD} <= set(tasks) and not {"Pending", "Running"} & set(tasks.values()) else None
        )

    found = wait_until(states, 60, "the tasks to end", pause_seconds=0.5)
    assert found.pop(f"extract-features {BAD}") == "Failed" and set(found.values()) == {"Completed"}


def test_the_table_has_the_cause_in_sight_and_names_as_they_are(served, run, page, folder):
    [table] = [each for each in served.api.of_run("artifacts", run) if each["type"] == "table"]
    page.goto(f"{served.prefect_url}/artifacts/artifact/{table['id']}")
    # The UI draws the table again as its data arrives, and an element that it has dropped has no box.
    cause = wait_until(page.get_by_role("cell", name=CAUSE).bounding_box, 60, "the cause")
    window = wait_until(page.get_by_role("table").locator("..").bounding_box, 60, "the table")
    assert cause["x"] + cause["width"] <= window["x"] + window["width"]
    assert {GOOD, f"{folder}/videos/{BAD}"} <= set(page.get_by_role("cell").all_inner_texts())
    page.screenshot(path=folder / "table.png")


def test_the_form_leads_with_source_out_and_budget(served, page):
    page.goto(
        f"{served.prefect_url}/deployments/deployment/{served.api.deployment('summarize-archive')['id']}/run"
    )
    page.get_by_text("The folder for the results. Paths must be absolute.").wait_for()
    names = [label.split()[0] for label in page.locator("label").all_inner_texts() if label]
    assert names[names.index("source") :][:3] == ["source", "out", "budget"]
