"""Hits as bars: under each query, or on a line for each record."""
