"""A notebook's buttons in real JupyterLab, and what is left of them after a save."""

import json
import os
import subprocess
import sys
import time

import nbformat
import pytest
from kit import ROOT
from web_kit import chromium

pytestmark = pytest.mark.exhaustive

CELLS = [
    "from classroom.folders import load\nfrom classroom.table import Table",
    "from classroom.watching import Watch",
    "Table(load('blackjack'), seed=10)",
    "Watch(load('twenty_one'), seed=0)",
]


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook, in a JupyterLab that has none of the user's settings."""
    (tmp_path / "work").mkdir()
    cells = [nbformat.v4.new_code_cell(cell) for cell in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    nbformat.write(notebook, tmp_path / "work/game.ipynb")
    folders = ("JUPYTER_DATA", "JUPYTER_RUNTIME")
    settings = {f"{name}_DIR": str(tmp_path / name) for name in folders}
    settings["JUPYTER_NO_CONFIG"] = "1"  # so no other server extension starts
    server = subprocess.Popen(
        [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
            "--LabApp.news_url=None",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ],
        cwd=tmp_path / "work",
        env=os.environ | settings | {"PYTHONPATH": str(ROOT / "notebooks")},
    )
    try:
        for _ in range(600):
            time.sleep(0.1)
            for path in tmp_path.glob("JUPYTER_RUNTIME/jpserver-*.json"):
                if text := path.read_text("utf-8"):
                    found = json.loads(text)
                    yield f"{found['url']}lab/tree/game.ipynb?token={found['token']}"
                    return
            assert server.poll() is None
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def page():
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(90_000)
        yield page


def test_buttons_work_after_a_reload_and_without_a_kernel_leave_their_picture(
    page, lab
):
    def command(name):
        page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def press(name, then_shown):
        button = page.get_by_role("button", name=name)
        button.click()
        picture = page.locator(f'img[alt*="{then_shown}"]:visible')
        picture.wait_for()
        button.evaluate("button => button.scrollIntoView()")
        room = page.locator(".jp-WindowedPanel-outer").bounding_box()
        top, drawn = button.bounding_box()["y"], picture.bounding_box()
        assert room["y"] - 1 <= top < drawn["y"]
        assert drawn["y"] + drawn["height"] <= room["y"] + room["height"] + 1

    page.goto(lab)
    page.get_by_text("| Idle").wait_for()
    command("notebook:run-all-cells")
    press("Stand", "THE DEALER WON!")
    press("Next card", "51 cards left")
    command("docmanager:save")
    page.reload()
    press("Next turn", "49 cards left")
    assert page.locator('img[alt*="cards left"]:visible').count() == 1

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    command("docmanager:save")
    command("application:close")
    page.evaluate(
        "jupyterapp.commands.execute('docmanager:open', {path: 'game.ipynb'}) && 0"
    )
    dead = page.get_by_text("model not found").first
    dead.wait_for(state="attached")
    page.get_by_alt_text("THE DEALER WON!").wait_for()
    assert not dead.is_visible()
