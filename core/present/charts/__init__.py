"""Results in, Altair charts out, for pages and reports alike."""
