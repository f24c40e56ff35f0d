"""The finder of `search(fast=True)`, which looks only where words of the two sides meet.

| Step | Module |
|---|---|
| List the words, and index them | `_words` |
| Pair them, and keep the pairs whose surroundings agree without gaps | `_proteins`, `_bases` |
| Score a band round each of those seeds, and note the tiles where it is enough | `_tiles` |
| Widen and join the tiles into windows | `windows` |

Each step sees one query and one record, and `sieve` has its thresholds.
"""
