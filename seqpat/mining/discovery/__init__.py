"""`discover`: the motifs that a set of sequences shares."""
