"""A table with one row a person. Only sums over people leave this package.

Its modules import SQLAlchemy and DuckDB, so they are imported only once such a table is met.
"""
