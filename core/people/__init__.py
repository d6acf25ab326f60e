"""Assignments and events become sums, by one SQL plan: on DuckDB for files, and in the warehouse for a source.

A caller describes its tables as `People`, takes a `survey` of them, settles the `Naming` of what the
survey found, and then asks for the `Sums`. Nobody's own row leaves the database.
"""
