"""Columns get their roles."""
