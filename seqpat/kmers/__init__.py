"""K-mers over any alphabet: their codes, counts and indexes, and the choice of k."""
