"""Exact phrases: the maximal repeats (`_maximal`) of a suffix array (`_suffixes`, `index`).

`ranking` orders them, and has the public call.
"""
