"""Starts the dashboard and uses it as a person would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).parents[2]
STREAMLIT_RUN = ["-m", "streamlit", "run", str(ROOT / "app.py"), "--server.headless=true", "--server.port"]
expect.set_options(timeout=30_000)

FAULT = "[data-testid=stException], .st-key-fault"
PATIENCE = 180_000  # milliseconds: a long analysis, on a core that is shared

_FIELDS = [
    BackMsg.RERUN_SCRIPT_FIELD_NUMBER,
    ForwardMsg.NEW_SESSION_FIELD_NUMBER,
    ForwardMsg.SCRIPT_FINISHED_FIELD_NUMBER,
    ForwardMsg.FINISHED_EARLY_FOR_RERUN,
]
_ACTIVITY = Path(__file__).with_name("activity.js").read_text("utf-8").replace("FIELDS", str(_FIELDS))
# Asked once a frame. React and Plotly hand work on to the next frame, so one quiet frame is not the end.
_SETTLED = "(quiet) => (quiet.frames = unfinished().length ? 0 : quiet.frames + 1) > 4"

# Loaded by the server at start-up, to stop and record each connection or look-up that isn't for this machine.
_AUDIT = """
import sys

def audit(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        host = args[1][0] if isinstance(args[1], tuple) else None
    else:
        host = args[0] if event in ("socket.getaddrinfo", "socket.gethostbyname") else None
    if host not in (None, "127.0.0.1", "::1", "localhost"):
        with open({path!r}, "a") as record:
            print(event, repr(host), file=record)
        raise OSError("The tests allow no connection to the outside.")

sys.addaudithook(audit)
"""


@dataclass
class Server:
    url: str
    folder: Path  # its working directory, which also holds its log and its temporary files
    process: subprocess.Popen

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def wait_until_idle(self, patience=60):
        """Until it uses next to no processor time. Returns how many seconds of that it used first."""
        process, deadline = psutil.Process(self.process.pid), time.monotonic() + patience
        used = [sum(process.cpu_times()[:2])]
        while len(used) < 5 or used[-1] - used[-5] > 0.025 or _waits_for_a_core(process):
            assert time.monotonic() < deadline, "The server is still working."
            time.sleep(0.15)
            used.append(sum(process.cpu_times()[:2]))
        return used[-1] - used[0]

    @property
    def outside_connections(self):
        return (self.folder / "outside.txt").read_text().splitlines()


def _waits_for_a_core(process):
    """On a loaded machine a working thread may get no time for a while. Only Linux tells."""
    try:
        return psutil.LINUX and any(psutil.Process(it.id).status() == "running" for it in process.threads())
    except psutil.NoSuchProcess:  # A thread has just ended.
        return True


@contextmanager
def serve(folder, arguments=STREAMLIT_RUN, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    (folder / "outside.txt").touch()
    (folder / "sitecustomize.py").write_text(_AUDIT.format(path=str(folder / "outside.txt")))
    environment = os.environ | {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}", "TMPDIR": str(folder)} | environment
    with (folder / "server.log").open("w") as log:
        command = [sys.executable, *arguments, str(port)]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    server = Server(f"http://127.0.0.1:{port}", folder, process)
    try:
        _wait_for(server, port)
        yield server
    finally:
        if process.poll() is None:
            for each in (*psutil.Process(process.pid).children(), process):
                each.kill()
        process.wait()


def _wait_for(server, port):
    for _ in range(6000):
        assert server.process.poll() is None, server.log
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise TimeoutError(server.log)


def launch_chromium(playwright):
    """The Chromium on PATH, or else Playwright's own."""
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    return playwright.chromium.launch(executable_path=found)


class Tab:
    def __init__(self, browser, url, size=(1280, 720), dark=False):
        self.url, self.outside_requests, self.script_errors = url, [], []
        viewport = {"width": size[0], "height": size[1]}
        self.context = browser.new_context(viewport=viewport, color_scheme="dark" if dark else "light")
        self.context.route(lambda address: urlsplit(address).hostname != "127.0.0.1", self._refuse)
        self.context.add_init_script(_ACTIVITY)
        self.page = self.context.new_page()
        self.page.set_default_timeout(30_000)
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("websocket", lambda it: "//127.0.0.1" in it.url or self.outside_requests.append(it.url))

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def visit(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        self.page.locator(f".bx-finding, .bx-problem, {FAULT}").first.wait_for(timeout=PATIENCE)
        return self.settle()

    def settle(self):
        """Wait until the page has finished all that it started: see activity.js."""
        try:
            self.page.wait_for_function(_SETTLED, arg={"frames": 0}, timeout=PATIENCE)
        except PlaywrightTimeout as error:
            raise AssertionError(f"The page still waits for {self.page.evaluate('unfinished()')}.") from error
        expect(self.page.locator(FAULT)).to_have_count(0)
        return self

    def upload(self, path):
        self.page.locator("input[type=file]").first.set_input_files(path)
        self.page.locator(".bx-finding", has_text=path.name).wait_for(timeout=PATIENCE)
        return self

    def go_to(self, title, section=None):
        """Change page through the navigation bar, which keeps the tab's state."""
        return self.start_page(title, section).settle()

    def start_page(self, title, section=None):
        """`go_to`, without waiting for the page."""
        bar = self.page.get_by_test_id("stHeader")
        if section:
            bar.get_by_text(section, exact=True).locator("visible=true").first.click()
        self.page.get_by_role("menuitem" if section else "link", name=title, exact=True).locator(
            "visible=true"
        ).first.click()
        return self

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label).locator("visible=true").first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def clear(self, label):
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_role("combobox", name=label))
        box.first.get_by_role("button", name="Clear").click()
        return self.settle()

    def slide(self, label, steps):
        slider = self.page.get_by_role("slider", name=label).first
        for _ in range(abs(steps)):
            slider.press("ArrowRight" if steps > 0 else "ArrowLeft")
        return self.settle()

    def click(self, text):
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        return self.settle()

    def download(self, button):
        with self.page.expect_download() as started:
            button.click()
        return Path(started.value.path()).read_bytes()

    @property
    def finding(self):
        return self.page.locator(".bx-finding").inner_text()

    @property
    def progress(self):
        return self.page.locator(".st-key-progress")

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()

    def screenshot(self, path, whole=False):
        """With `whole`, the window is first made as tall as the page."""
        if whole:
            height = self.page.get_by_test_id("stMainBlockContainer").evaluate("block => block.scrollHeight")
            self.page.set_viewport_size({"width": self.page.viewport_size["width"], "height": max(height, 720)})
            self.settle()
        self.page.screenshot(path=path)

    def close(self):
        self.context.close()
