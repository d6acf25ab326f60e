"""Counts in, results out: odds, health, verdicts, history, the portfolio and plans."""
