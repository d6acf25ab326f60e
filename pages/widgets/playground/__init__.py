"""The tabs of the Playground, which use the same posteriors as the verdicts."""
