"""Profile HMMs, with HMMER3's architecture, files and scores.

A `Profile` is one model, and `Profiles` many, as `files` reads them in the `layout` of HMMER's
text. `scores` runs them: the ungapped filter over `panels`, then the kernels that find domains.
"""

from seqpat.hmm.profiles.calibration import calibrated
from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.profiles.files import holds_profiles, read_profiles
from seqpat.hmm.profiles.profile import Profile

__all__ = ["Profile", "Profiles", "calibrated", "holds_profiles", "read_profiles"]
