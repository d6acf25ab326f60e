"""The tables in a grid of cells are found, and given one shape: a row a variant, a column an amount."""
