"""Exact phrases: `index` ranks the maximal repeats (`_maximal`) of a suffix array (`_suffixes`)."""
