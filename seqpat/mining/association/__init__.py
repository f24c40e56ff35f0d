"""`associate`: k-mers that occur together, follow one another, or go with a label."""
