"""Dispersed and inverted repeats, pair by pair.

`seeding` takes runs from the self dot matrix of lines, and `extension` chains and aligns them.
`origins` makes lines of circles, `rows` tidies what was found, and `listing` has the public calls.
"""
