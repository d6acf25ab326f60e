"""Tables of every shape become rows of counts."""
