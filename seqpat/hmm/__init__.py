"""Discrete hidden Markov models, and Markov chains as the case of one state.

From the top: `markov` and `training` make models, and `model` runs one. `definition`, `storage`
and `inputs` check it, store it and bring data to it. `baum_welch` and `_passes` work on bare
`parameters` and `observations`, through the kernels that `_engines` lays a model out for;
`circles` makes lines for them.
"""

from seqpat.lazy import attach

__getattr__, __dir__, __all__ = attach(__name__, __file__)
