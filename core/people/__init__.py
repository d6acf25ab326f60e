"""Rows of people become sums, by one SQL plan: on DuckDB for a file, and in the warehouse for a source.

A caller describes its table as `People`, takes a `survey` of it, settles the `Naming` of what the
survey found, and then asks for the `Sums`. Nobody's own row leaves the database.
"""
