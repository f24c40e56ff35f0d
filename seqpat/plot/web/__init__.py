"""What the page is given, whether it is a file or has Python behind it. It draws; Python matches.

`about` describes the axes, `layers` holds what is drawn on them, `packing` turns both into bytes,
and `markup` puts the scripts of `assets/` round them.
"""
