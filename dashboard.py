"""Betaboard's entry point: the address and the menu, the gate, and then the screen."""

from pages.shell.navigation import navigation
from pages.shell.session import load_data

screen = navigation()
load_data()
screen.run()
