"""Rows of counts are checked, and become the counts table."""
