"""Betaboard's entry point: the address and the menu, the gate, and then the screen."""

from pages.shell.updates import stop_if_updated

stop_if_updated()  # before the other imports, which fail if new code meets old

from pages.shell.navigation import navigation  # noqa: E402
from pages.shell.session import load_data  # noqa: E402

screen = navigation()
load_data()
screen.run()
