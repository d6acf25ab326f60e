"""Bytes become grids of cells."""
