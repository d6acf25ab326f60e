"""Knowing when the app has finished with what a visitor did, from the messages between the page and the server."""

import time
from enum import Enum, auto
from weakref import WeakKeyDictionary

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

DRAWN = """() => !!document.querySelector('[data-test-script-state="notRunning"] [data-testid="stElementContainer"]')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
DEBOUNCE = 250  # milliseconds for which some widgets hold a change back
PATIENCE = 120  # seconds


class Stage(Enum):
    ASKED = auto()
    RUNNING = auto()
    FINISHED = auto()


class Runs:
    """Follows the script runs that one page asks for."""

    def __init__(self):
        self.stage, self.asked = Stage.ASKED, 0

    def connect(self, socket):
        self.stage = Stage.ASKED
        socket.on("framesent", self.sent)
        socket.on("framereceived", self.received)

    def sent(self, frame):
        if BackMsg.FromString(frame).HasField("rerun_script"):
            self.stage, self.asked = Stage.ASKED, self.asked + 1

    def received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):  # each run starts with one
            self.stage = Stage.RUNNING
        elif message.HasField("script_finished") and self.stage is Stage.RUNNING:
            cut_short = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.stage = Stage.ASKED if cut_short else Stage.FINISHED


_runs = WeakKeyDictionary()


def watch(page):
    """Make a new page one that can `settle`."""
    runs = _runs[page] = Runs()
    page.on("websocket", runs.connect)
    return page


def settle(page):
    """Wait until every run that the page asked for has ended and been drawn, and it asks for no more."""
    runs, deadline = _runs[page], time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        page.wait_for_function(DRAWN, timeout=PATIENCE * 1000)
        asked = runs.asked
        page.evaluate("delay => new Promise(done => setTimeout(() => requestAnimationFrame(done), delay))", DEBOUNCE)
        if page.evaluate(DRAWN) and runs.stage is Stage.FINISHED and runs.asked == asked:
            return page
    raise TimeoutError("the app did not settle")
