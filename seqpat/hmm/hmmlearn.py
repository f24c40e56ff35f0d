"""hmmlearn's `CategoricalHMM` on seqpat's kernels: change the import, and keep the script.

Initialisation, priors, the M step and the convergence monitor are hmmlearn's own. Both values of
`implementation` run the same kernels, which have the range of "log". Whatever has no answer, such
as the path of an impossible sequence, is left to hmmlearn, so that it fails as it always did.
"""

# ruff: noqa: N803 (the arguments keep hmmlearn's names)

from typing import Any

import numpy as np
from hmmlearn import hmm
from sklearn.utils import check_array, check_random_state

from seqpat.core import Array
from seqpat.hmm import _passes
from seqpat.hmm._engines import Engines
from seqpat.hmm.contexts import Contexts
from seqpat.hmm.observations import Observations
from seqpat.hmm.parameters import Parameters

_HOOKS = (
    "_compute_likelihood",
    "_compute_log_likelihood",
    "_accumulate_sufficient_statistics",
    "_generate_sample_from_state",
)
"""The steps that a subclass may replace, and that the kernels would pass by."""


class CategoricalHMM(hmm.CategoricalHMM):  # type: ignore[misc]
    """`hmmlearn.hmm.CategoricalHMM`, faster. Set `threads` to limit the threads that it uses."""

    threads: int | None = None

    def _parameters(self) -> Parameters:
        tables = self.startprob_, self.transmat_, self.emissionprob_[:, None]
        return Parameters(*(np.asarray(table, float) for table in tables))

    def _is_unchanged(self) -> bool:
        """Whether no subclass has replaced any of the hooks."""
        same = all(
            getattr(type(self), hook) is getattr(hmm.CategoricalHMM, hook) for hook in _HOOKS
        )
        return same and self.implementation in ("log", "scaling")

    def _is_plain(self) -> bool:
        if not (self._is_unchanged() and hasattr(self, "startprob_")):
            return False
        self._check()
        return all(table.min() >= 0 for table in self._parameters())

    def _observations(self, X: Any, lengths: Any) -> Observations | None:
        """The input for the kernels, or None if it is not the usual column of symbols."""
        column = X if type(X) is np.ndarray else check_array(X)
        if column.shape[1:] != (1,) or column.dtype.kind not in "iu" or not len(column):
            return None
        codes = column[:, 0].view(column.dtype.str.replace("i", "u"))  # a negative one is huge
        offsets = np.append(0, np.cumsum(len(codes) if lengths is None else lengths))
        regular = offsets.dtype.kind == "i" and (np.diff(offsets) > 0).all()
        if not regular or offsets[-1] != len(codes) or codes.max() >= self.n_features:
            return None
        narrow = codes.astype(np.uint8 if self.n_features <= 256 else np.uint32)
        return Observations(narrow, offsets, Contexts(int(self.n_features)))

    def _do_estep(self, X: Array, lengths: Any) -> Any:
        if self._is_unchanged() and (observed := self._observations(X, lengths)):
            ((scores, counts),) = _passes.expect([self._parameters()], observed, self.threads)
            if np.isfinite(total := scores.sum()):
                stats = self._initialize_sufficient_statistics()
                self._estep_begin()
                stats.update(start=counts.start, trans=counts.transitions, nobs=len(scores))
                return stats | {"obs": counts.emissions[:, 0]}, float(total)
        return super()._do_estep(X, lengths)

    def _score(self, X: Any, lengths: Any = None, *, compute_posteriors: bool) -> Any:
        if self._is_plain() and (observed := self._observations(X, lengths)):
            engines = Engines(self._parameters())
            posteriors = np.empty((len(observed.codes) * compute_posteriors, self.n_components))
            if compute_posteriors:
                total = _passes.forward_backward(engines, observed, self.threads, posteriors).sum()
            else:
                total = _passes.score(engines, observed, self.threads).sum()
            if np.isfinite(total):
                return float(total), posteriors
        return super()._score(X, lengths, compute_posteriors=compute_posteriors)

    def decode(self, X: Any, lengths: Any = None, algorithm: str | None = None) -> Any:
        method = algorithm or self.algorithm
        if (
            method in ("viterbi", "map")
            and self._is_plain()
            and (observed := self._observations(X, lengths))
        ):
            engines, path = Engines(self._parameters()), np.empty(len(observed.codes), np.intp)
            if method == "viterbi":
                scores = _passes.viterbi(engines, observed, self.threads, path)
                total = float(scores.sum())
            else:
                scores, total = _passes.likeliest(engines, observed, self.threads, path)
            if np.isfinite(scores).all():
                return total, path
        return super().decode(X, lengths, algorithm)

    def sample(self, n_samples: int = 1, random_state: Any = None, currstate: Any = None) -> Any:
        if currstate is not None or n_samples < 1 or not self._is_plain():
            return super().sample(n_samples, random_state, currstate)
        source = check_random_state(self.random_state if random_state is None else random_state)
        contexts = Contexts(int(self.n_features))
        codes, path = np.empty(n_samples, np.intp), np.empty(n_samples, np.intp)
        _passes.sample(self._parameters(), contexts, n_samples, source.random_sample, path, codes)
        return codes[:, None], path
