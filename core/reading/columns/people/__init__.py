"""Whether a table's rows are people, and what its columns then hold."""
