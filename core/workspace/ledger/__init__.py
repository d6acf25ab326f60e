"""Saved experiments and the imports that brought their figures, as plain values. The store only keeps them.

records    an experiment, an import, and what an import did
figures    the counts that the imports in effect come to
ledger     all three at one moment
outline    a table's arms, in a few numbers each
pairing    a file's arms beside saved ones, and what saving would do to each
likeness   whether a file's figures continue an experiment's
kinds      whether its few dates are days or running totals
remarks    all that in sentences
arrival    a file, and the saved experiments that have gone by its names
matching   which saved experiment each of a file's is
placement  what saving the file would do
"""
