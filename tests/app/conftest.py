import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass

import pytest
from playwright.sync_api import sync_playwright

BROWSER_FLAGS = [
    f"--{flag}"
    for flag in (
        *("disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"),
        *("disable-component-update", "disable-sync"),
    )
]


@dataclass
class Server:
    process: subprocess.Popen
    address: str

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.communicate(timeout=30)
        return self.process.returncode


@pytest.fixture
def label(tmp_path):
    """Starts `fewlabel label` in `tmp_path`."""
    servers = []

    def start(*words):
        command = [sys.executable, "-m", "fewlabel", "label", "--no-browser", "--jobs=1"]
        process = subprocess.Popen(
            [*command, *map(str, words)],
            stdout=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"XDG_DATA_HOME": str(tmp_path / "data")},
        )
        servers.append(Server(process, process.stdout.readline().strip()))
        return servers[-1]

    yield start
    for server in servers:
        server.process.kill()
        server.process.communicate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a tab. A script error, or a request to any other server, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1024, "height": 720}), []

    def open_tab(server):
        page, origin = context.new_page(), server.address.partition("/?")[0]
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda request: origin in request.url or faults.append(request.url))
        page.goto(server.address)
        return page

    yield open_tab
    context.close()
    assert faults == []
