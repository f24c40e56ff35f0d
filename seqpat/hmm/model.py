"""The hidden Markov model, and the results that hold one: a decoding, a sample and a fit.

They share a file because the model makes them and they call the model: apart, they would import
each other. The work itself is in `definition`, `baum_welch`, `storage` and `_passes`.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from seqpat.compute import Client, log, public_call, require_memory
from seqpat.core import Alphabet, Array, Content, Regions, Result, SequenceLike, SequenceSet, Table
from seqpat.core.arrays import frozen
from seqpat.core.encoding import encoders_of, same_encoder
from seqpat.core.intervals import line_columns, on_records, regions_on
from seqpat.core.options import at_least, refuse
from seqpat.core.previews import as_text, counted
from seqpat.errors import DataError, OptionError
from seqpat.hmm.baum_welch import ITERATIONS, PSEUDOCOUNT, Outcome, Schedule, optimize
from seqpat.hmm.definition import AlphabetLike, Definition, Reading, as_alphabet, define
from seqpat.hmm.inputs import as_set, own_reading, read_for, reading_for, stated
from seqpat.hmm.observations import Observations, spans
from seqpat.hmm.parameters import free_parameters
from seqpat.hmm.storage import format_model, read_model
from seqpat.io.files import PathLike
from seqpat.io.streams import Symbols
from seqpat.io.table_writers import format_table
from seqpat.io.writer import Outputs

if TYPE_CHECKING:
    from seqpat.hmm._engines import Engines

_BYTES_A_SYMBOL, _BYTES_A_RECORD = 8.0, 200
"""Room for a sample: a code, a state and their text; a name and the set's other fields."""
_BATCH = 1 << 20
"""Positions whose segments are held at once: a path may change its state at every one."""
_TRACK_STEPS = 1000  # at three decimals, neighbouring posteriors merge and each takes two bytes


@dataclass(frozen=True, init=False, eq=False, repr=False)
class HMM(Definition):
    """An immutable hidden Markov model over the definite symbols of an alphabet.

    `emissions[state, symbol]` is a probability; `emissions[state, previous, symbol]`, and so on,
    makes it depend on the preceding symbols. Or list `contexts`, and give
    `emissions[state, context, symbol]`. Any other symbol, such as N, is a missing observation.

    >>> coin = HMM([0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [0.9, 0.1]], "HT")
    >>> coin.viterbi("TTHTTHHHHHHHHHHH").segments["end"].tolist()
    [5, 16]
    """

    formats = ("json", "tsv")
    figure = "hmm"

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike,
        alphabet: AlphabetLike,
        *,
        states: Iterable[str] | None = None,
        contexts: Iterable[str | Sequence[str]] | None = None,
        description: str = "",
        reading: Reading | None = None,
    ) -> None:
        tables = start, transitions, emissions, as_alphabet(alphabet)
        vars(self).update(vars(define(*tables, states, contexts, description, stated(reading))))

    @classmethod
    def of(cls, definition: Definition) -> Self:
        """The model that a definition describes."""
        model = cls.__new__(cls)
        vars(model).update(vars(definition))
        return model

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        Definition.__init__(self, **state)

    def replace(
        self,
        *,
        states: Iterable[str] | None = None,
        description: str | None = None,
        reading: Reading | None = None,
    ) -> "HMM":
        """A copy with other names for its states, another description or another reading."""
        return HMM.of(
            Definition(
                self.parameters,
                self.context_table,
                self.alphabet,
                self.states if states is None else tuple(states),
                self.description if description is None else description,
                self.reading if reading is None else stated(reading),
                self.encoder,
            )
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and (self.states, self.alphabet) == (other.states, other.alphabet)
            and self.context_table == other.context_table
            and all(map(np.array_equal, self.parameters, other.parameters))
        )

    def __hash__(self) -> int:
        return hash((self.states, self.alphabet, self.start.tobytes()))

    def __repr__(self) -> str:
        return as_text(f"HMM({self.summary})", self.table.columns)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, format_model(self) if form == "json" else self.table

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """A model from a JSON file, or a ready one by its name: "cpg"."""
        return cls.of(read_model(path))

    def save(self, path: PathLike) -> None:
        """Write the model as JSON."""
        with Outputs([("json", path)]) as outputs:
            outputs.write(self)

    @cached_property
    def background(self) -> "HMM":
        """The default null model: independent symbols, in this model's overall composition."""
        composition = self.occupancy @ self.parameters.emissions[:, 0]
        return HMM([1], [[1]], [composition], self.alphabet, states=["background"])

    def read(
        self,
        path: PathLike,
        *more: PathLike,
        alphabet: Alphabet | str | None = None,
        symbols: Symbols | None = None,
        per_line: bool = False,
        column: str | None = None,
        group_by: str | None = None,
        levels: int | None = None,
        rename: bool = False,
        language: str | None = None,
    ) -> SequenceSet:
        """Files as one set, cut into symbols as the model's own data was.

        The options are those of `seqpat.read`. `symbols` or `column`, or a name that ends in
        .fa or .fasta, sets the model's own aside. Measurements are cut into the model's levels.
        """
        refuse("is set by the model; leave it out", levels=levels)
        given = {"symbols": symbols, "per_line": per_line, "column": column, "group_by": group_by}
        given |= {"rename": rename, "language": language}
        return read_for(self, (path, *more), alphabet, stated(given))

    def encode(self, sequences: SequenceLike) -> SequenceSet:
        """Any input in the model's alphabet, as every method takes it. A `Path` is `read`."""
        if isinstance(sequences, os.PathLike):
            return self.read(sequences)
        return as_set(sequences, self.alphabet, self.encoder)

    def _observe(self, sequences: SequenceLike) -> tuple[SequenceSet, Observations]:
        found = self.encode(sequences)
        return found, Observations.of(found, self.context_table, self.parameters)

    @cached_property
    def _engines(self) -> "Engines":
        from seqpat.hmm._engines import Engines

        return Engines(self.parameters)

    def _new_path(self, length: int) -> Array:
        return np.empty(length, np.min_scalar_type(len(self.states) - 1))

    def _require_possible(self, sequences: SequenceSet, scores: Array) -> None:
        """Name the first record that scored -inf, and the symbol at which its last path ends."""
        for k in np.flatnonzero(np.isinf(scores))[:1]:
            record = sequences[int(k)]
            possible, impossible = 0, len(record)
            while impossible - possible > 1:
                middle = (possible + impossible) // 2
                if np.isinf(self.score(record[:middle])):
                    impossible = middle
                else:
                    possible = middle
            raise DataError(
                f"record {record.name!r} is impossible under the model: no path can emit "
                f"{str(record[possible:impossible])!r} at position {record.offset + impossible:,}",
                "replace the model's zeros, or train it with a pseudocount",
            )

    @public_call
    def scores(self, sequences: SequenceLike, *, threads: int | None = None) -> Array:
        """The natural log-likelihood of each record: -inf if the model cannot emit it."""
        from seqpat.hmm import _passes

        return _passes.score(self._engines, self._observe(sequences)[1], threads)

    @public_call
    def score(self, sequences: SequenceLike, *, threads: int | None = None) -> float:
        """The log-likelihood of all the records together."""
        return float(self.scores(sequences, threads=threads).sum())

    @public_call
    def viterbi(self, sequences: SequenceLike, *, threads: int | None = None) -> "StatePath":
        """The most probable path through each record."""
        from seqpat.hmm import _passes

        found, observed = self._observe(sequences)
        path = self._new_path(len(found.codes))
        scores = _passes.viterbi(self._engines, observed, threads, path)
        self._require_possible(found, scores)
        return StatePath(self, found, path, scores, threads=threads)

    @public_call
    def posterior_path(self, sequences: SequenceLike, *, threads: int | None = None) -> "StatePath":
        """The most probable state of each position. Together they need not be a possible path."""
        from seqpat.hmm import _passes

        found, observed = self._observe(sequences)
        path = self._new_path(len(found.codes))
        scores, _ = _passes.likeliest(self._engines, observed, threads, path)
        self._require_possible(found, scores)
        return StatePath(self, found, path, threads=threads)

    @public_call
    def posteriors(self, sequences: SequenceLike, *, threads: int | None = None) -> Array:
        """P(state | the whole record), by position and state, with the records end to end."""
        from seqpat.hmm import _passes

        found, observed = self._observe(sequences)
        shape = len(found.codes), len(self.states)
        require_memory(8 * shape[0] * shape[1], "a matrix of posteriors", "use `scan_posteriors`")
        posteriors = np.empty(shape)
        scores = _passes.forward_backward(self._engines, observed, threads, posteriors)
        self._require_possible(found, scores)
        return posteriors

    @public_call
    def scan_posteriors(
        self,
        sequences: SequenceLike,
        visit: Callable[[slice, Array], None],
        *,
        threads: int | None = None,
    ) -> None:
        """Call `visit(rows, posteriors[rows])` for pieces that cover the matrix, in any order."""
        from seqpat.hmm import _passes

        found, observed = self._observe(sequences)
        scores = _passes.forward_backward(self._engines, observed, threads, visit)
        self._require_possible(found, scores)

    @public_call
    def sample(
        self, length: int, *, count: int = 1, seed: int = 0, threads: int | None = None
    ) -> "Sample":
        """Random `.sequences` of this length, and the `.path` that emitted them."""
        from seqpat.hmm import _passes

        at_least(0, length=length)
        at_least(1, count=count)
        size = count * (_BYTES_A_SYMBOL * length + _BYTES_A_RECORD)
        require_memory(size, "the sample", "lower `length` or `count`")
        path, codes = self._new_path(length * count), np.empty(length * count, self.alphabet.dtype)
        chances = np.random.default_rng(seed).random
        _passes.sample(self.parameters, self.context_table, length, chances, path, codes)
        names = tuple(f"sample{k + 1}" for k in range(count))
        offsets = np.arange(count + 1) * length
        tags = (self.encoder and f"encoder={self.encoder}",) * count
        drawn = SequenceSet(frozen(codes), offsets, self.alphabet, names, descriptions=tags)
        return Sample(self, drawn, path, threads=threads)

    @public_call
    def fit(
        self,
        sequences: SequenceLike,
        *,
        reading: Reading | None = None,
        method: str = "baum-welch",
        restarts: int = 1,
        iterations: int = ITERATIONS,
        tolerance: float | None = None,
        pseudocount: float = PSEUDOCOUNT,
        seed: int = 0,
        threads: int | None = None,
        client: Client | None = None,
    ) -> "Fit":
        """Train from this model; the new one is `.model`. Zeros stay zero.

        Restarts after the first begin at random, with the same zeros. See `seqpat.hmm.train`.
        """
        schedule = Schedule(method, restarts, iterations, tolerance, pseudocount, seed, threads)
        given = stated(reading)
        if isinstance(sequences, os.PathLike):
            sequences = self.read(sequences, **given)
        found, observed = self._observe(sequences)
        observed.require_symbols()
        outcome = optimize(self.parameters, observed, schedule, start_there=True)
        if np.isinf(outcome.best.history[-1]):
            self._require_possible(found, self.scores(found, threads=threads))
        trained = Definition(
            outcome.best.parameters,
            self.context_table,
            self.alphabet,
            self.states,
            reading=reading_for(self, given),
            encoder=same_encoder(self.encoder, *encoders_of(found)),
        )
        free = free_parameters(self.parameters, self.context_table)
        return Fit.of(trained, outcome, free, observed.present)

    @staticmethod
    def from_hmmlearn(
        model: Any, alphabet: AlphabetLike | None = None, *, states: Iterable[str] | None = None
    ) -> "HMM":
        """The same model as a fitted `CategoricalHMM`. Its symbols are 0, 1, ... unless named."""
        symbols = range(np.shape(model.emissionprob_)[1]) if alphabet is None else alphabet
        return HMM(model.startprob_, model.transmat_, model.emissionprob_, symbols, states=states)

    def to_hmmlearn(self) -> Any:
        """This model as a `seqpat.hmm.hmmlearn.CategoricalHMM`, whose symbols are the codes."""
        from seqpat.hmm.hmmlearn import CategoricalHMM

        if self.order:
            raise DataError("hmmlearn has no emissions that depend on the preceding symbols")
        model = CategoricalHMM(len(self.states), n_features=len(self.symbols), init_params="")
        model.startprob_, model.transmat_ = self.start.copy(), self.transitions.copy()
        model.emissionprob_ = self.emissions.copy()
        return model


def _segments(
    sequences: SequenceSet, values: Array, column: str, cells: Array, *, join: bool = False
) -> Iterator[Regions]:
    """The runs of equal values within records, in batches, with `cells[value]` as a column.

    With `join`, a circle's first run is the end of its last, if they have one value.
    """
    offsets, opened = sequences.offsets, 0
    joined = join & sequences.circular & (sequences.lengths > 0)
    joined[joined] = values[offsets[:-1][joined]] == values[offsets[1:][joined] - 1]
    overhangs = np.zeros(len(sequences), np.int64)
    for span in spans(slice(0, len(values)), _BATCH) or [slice(0, 0)]:
        ahead = values[span.start : span.stop + 1]
        closing = np.zeros(span.stop - span.start + 1, bool)
        closing[1 : len(ahead)] = ahead[1:] != ahead[:-1]
        low, high = offsets.searchsorted((span.start, span.stop), side="right")
        closing[offsets[low:high] - span.start] = True
        borders = np.append(opened, np.flatnonzero(closing) + span.start)
        starts, ends, opened = borders[:-1], borders[1:], borders[-1]
        if joined.any():
            records = sequences.records_at(starts)
            last = ends == offsets[records + 1]
            first = joined[records] & (starts == offsets[records]) & ~last
            overhangs[records[first]] = (ends - starts)[first]
            starts, ends = starts[~first], (ends + last * overhangs[records])[~first]
        where = on_records(sequences, starts, ends)
        yield regions_on(sequences, where, **{column: cells[values[starts]]})


@public_call
def posterior_track(
    model: HMM,
    sequences: SequenceLike,
    states: str | Iterable[str] = (),
    *,
    threads: int | None = None,
) -> Iterator[Regions]:
    """Batches of runs whose `score` is the posterior of these states together, or of the last."""
    found, chosen = model.encode(sequences), np.zeros(len(model.states))
    if not (numbers := model.state_numbers(states)):
        log.info("the posteriors are of %r; `states` picks another", model.states[-1])
    chosen[numbers or -1] = _TRACK_STEPS
    steps = np.empty(len(found.codes), np.uint16)

    def keep(rows: slice, posteriors: Array) -> None:
        steps[rows] = posteriors @ chosen + 0.5

    model.scan_posteriors(found, keep, threads=threads)
    return _segments(found, steps, "score", np.arange(_TRACK_STEPS + 1) / _TRACK_STEPS)


@dataclass(frozen=True, eq=False, repr=False)
class StatePath(Result):
    """A state for every position of some sequences."""

    model: HMM
    sequences: SequenceSet
    path: Array
    """The number of the state at each position, with the records end to end."""
    log_probabilities: Array | None = None
    """From Viterbi: for each record, the natural logarithm of P(symbols, path)."""
    reported: tuple[str, ...] = ()
    """The states that `only` has picked."""
    threads: int | None = None
    """For the posteriors of a bedGraph, which are computed as it is written."""

    formats: ClassVar[tuple[str, ...]] = ("tsv", "bed", "gff3", "bedgraph")
    figure = "decoding"

    def __repr__(self) -> str:
        size = counted(len(self.path), "position"), counted(len(self.model.states), "state")
        first = next((batch for batch in self.segment_batches() if len(batch)), None)
        caption = f"{type(self).__name__}({', '.join(size)})"
        return caption if first is None else as_text(caption, first.columns)

    @property
    def log_probability(self) -> float | None:
        """The sum of `log_probabilities`."""
        return None if self.log_probabilities is None else float(self.log_probabilities.sum())

    def only(self, *states: str) -> Self:
        """The same path, whose segments and bedGraph are those of these states alone."""
        self.model.state_numbers(states)
        return replace(self, reported=states)

    def segment_batches(self, states: str | Iterable[str] = ()) -> Iterator[Regions]:
        """The segments, or those of some states, in batches: a path may have too many to hold."""
        names = np.array(self.model.states, object)
        wanted = names[self.model.state_numbers(states) or self.model.state_numbers(self.reported)]
        for batch in _segments(self.sequences, self.path, "state", names, join=True):
            rows = batch[np.isin(batch["state"], wanted)] if len(wanted) else batch
            yield rows.with_columns(**line_columns(self.sequences, rows))

    @cached_property
    def segments(self) -> Regions:
        """A row for each run of one state: name, start, end, state, and a stream's lines."""
        return Regions.concatenate(self.segment_batches())

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        tables = [form for form in formats if form != "bedgraph"]
        for rows in self.segment_batches() if tables else ():
            for form in tables:  # GFF3's label is the Name that browsers show
                yield form, rows.with_columns(label=rows["state"]) if form == "gff3" else rows
        if "bedgraph" in formats:
            track = posterior_track(self.model, self.sequences, self.reported, threads=self.threads)
            yield from (("bedgraph", rows) for rows in track)


@dataclass(frozen=True, eq=False, repr=False)
class Sample(StatePath):
    """Random sequences, and the states that emitted them."""

    formats = ("fasta", "text", "tsv", "bed", "gff3")

    @property
    def natural_format(self) -> str:
        """That of the model's own data: text for words, lines or a column, or else FASTA."""
        return "text" if own_reading(self.model) else "fasta"

    def _text(self) -> Iterator[Content]:
        """A table for a model of a column, or else a line for each sequence."""
        found, alphabet, reading = self.sequences, self.model.alphabet, own_reading(self.model)
        if column := reading.get("column"):
            keys = {reading.get("group_by") or "name": found.name_array.repeat(found.lengths)}
            yield format_table(Table(keys | {column: alphabet.tokens(found.codes)}), "tsv")
        elif len(found) > 1 and (alphabet.unit in ("lines", "events") or "\n" in alphabet.index):
            raise OptionError(
                "plain text cannot keep these sequences apart", "use `format='fasta'`"
            )
        elif alphabet.unit == "bytes":
            yield from (str(record).encode("latin-1") for record in found)
        elif alphabet.unit == "events":
            yield (f"{template}\n" for template in alphabet.tokens(found.codes))
        else:
            yield (f"{record}\n" for record in found)

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        if "text" in formats:
            yield from (("text", piece) for piece in self._text())
        if "fasta" in formats:
            yield "fasta", self.sequences
        yield from super().contents([form for form in formats if form in StatePath.formats])


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """A trained model and how its training went, which is also the model's description."""

    model: HMM
    log_likelihoods: Array
    """Before the first iteration and after each; the last is the model's own."""
    converged: bool
    """Whether the likelihood stopped rising, and training was not just cut off."""
    bic: float
    restarts: Table
    """A row for each restart: states, restart, iterations, log_likelihood, converged."""
    candidates: Table
    """A row for each number of states tried: states, log_likelihood, parameters, bic, converged."""

    formats = ("json", "tsv")
    figure = "hmm"

    @classmethod
    def of(cls, trained: Definition, outcome: Outcome, free: int, symbols: int) -> Self:
        """The report on training so many free parameters on so many symbols."""
        (best, runs), states = outcome, len(trained.states)
        bic = float(free * np.log(symbols) - 2 * best.history[-1])
        restarts = Table(
            {
                "states": [states] * len(runs),
                "restart": np.arange(1, len(runs) + 1),
                "iterations": [len(run.history) - 1 for run in runs],
                "log_likelihood": [run.history[-1] for run in runs],
                "converged": [run.converged for run in runs],
            }
        )
        candidate = Table(
            {
                "states": [states],
                "log_likelihood": best.history[-1:],
                "parameters": [free],
                "bic": [bic],
                "converged": [best.converged],
            }
        )
        fit = cls(HMM.of(trained), best.history, best.converged, bic, restarts, candidate)
        return replace(fit, model=fit.model.replace(description=str(fit)))

    def __repr__(self) -> str:
        return as_text(f"Fit({self})", self.model.table.columns)

    def __str__(self) -> str:
        outcome = "converged" if self.converged else "did not converge"
        text = (
            f"log-likelihood {self.log_likelihood:,.2f}, {outcome} in {self.iterations} iterations"
        )
        if len(finals := self._finals) > 1:
            near = int((finals >= finals.max() - 1).sum())
            text += f"; {near} of {len(finals)} restarts within 1 of the best"
            text += f", spread {self.spread:,.2f}"
        return f"{self.model.summary}: {text}"

    def contents(self, formats: Collection[str]) -> Iterator[tuple[str, Content]]:
        for form in formats:
            yield form, format_model(self.model) if form == "json" else self.history

    @property
    def log_likelihood(self) -> float:
        return float(self.log_likelihoods[-1])

    @property
    def iterations(self) -> int:
        return len(self.log_likelihoods) - 1

    @property
    def history(self) -> Table:
        """The log-likelihood before training and after each iteration."""
        steps = np.arange(self.iterations + 1)
        return Table({"iteration": steps, "log_likelihood": self.log_likelihoods})

    @property
    def _finals(self) -> Array:
        own: Array = self.restarts["states"] == len(self.model.states)
        return self.restarts[own]["log_likelihood"]

    @property
    def spread(self) -> float:
        """The log-likelihood of the best restart less that of the worst."""
        return float(np.ptp(self._finals))
