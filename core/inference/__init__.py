"""Arrays in, arrays out: posteriors and what follows from them. No tables and no wording."""
