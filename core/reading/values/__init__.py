"""Cells become numbers and dates."""
