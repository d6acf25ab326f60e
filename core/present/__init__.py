"""Results as sentences, tables, charts and reports."""
