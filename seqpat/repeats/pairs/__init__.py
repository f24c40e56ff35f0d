"""Dispersed and inverted repeats, pair by pair.

`seeding` takes runs from the self dot matrix, `extension` chains and aligns them, and `listing`
has the public calls.
"""
