"""Betaboard's entry point: page setup and navigation."""

from pages.parts.navigation import navigation
from pages.parts.shared import gate

screen = navigation()
gate()
screen.run()
