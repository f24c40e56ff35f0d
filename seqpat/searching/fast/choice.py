"""Which finder a search takes, and what it says of the other."""

from dataclasses import dataclass
from time import perf_counter

import numpy as np

from seqpat.compute import default_threads, log
from seqpat.compute.cluster import check_workers, current_client
from seqpat.core import DNA, PROTEIN, Alphabet, Scoring, Table
from seqpat.core.arrays import frozen
from seqpat.errors import OptionError
from seqpat.searching.batch import Batch, Finder
from seqpat.searching.blocks import GROUP, Block, Pieces, byte_scores
from seqpat.searching.fast.finder import seeded
from seqpat.searching.scan import exhaustive

_LONG = 10.0  # seconds
_FEW_CELLS = 1e11  # too few to be worth timing
_TRIAL = 2000  # symbols a side in each lane of a timed trial
_SEEDED_CELLS = {DNA: 1 / 1500, PROTEIN: 1 / 20}
_SEEDED_SYMBOL = 1000
"""What a cell costs `fast`, and what a symbol of either side does, in cells of a full scan."""


def _cell_seconds(batch: Batch) -> float:
    """On all the cores. The first trial also loads the kernel."""
    codes = np.zeros(_TRIAL, np.uint8)
    pieces = Pieces(*np.array([[0], [0], [_TRIAL]]).repeat(GROUP, axis=1))
    block, times = Block(pieces.take(slice(1)), pieces, True), []
    for _ in range(3):
        start = perf_counter()
        byte_scores(frozen(codes), frozen(codes), Scoring(DNA), block, _TRIAL)
        times.append(perf_counter() - start)
    client = current_client.get()
    cores = check_workers(client) if client else min(batch.threads or 1 << 20, default_threads())
    return min(times) / (GROUP * _TRIAL**2 * cores)


def _about(seconds: float) -> str:
    size, unit = (3600, "h") if seconds > 7200 else (60, "min") if seconds > 120 else (1, "s")
    return f"about {max(seconds / size, 1):,.0f} {unit}"


@dataclass
class _Advised:
    """The exhaustive finder. Once the batches add up to a long scan, it tells of `fast`."""

    cells: float = 0
    seeded_cells: float = 0
    cell_seconds: float = 0
    told: bool = False

    def __call__(self, batch: Batch) -> Table:
        m, n = len(batch.queries.codes), len(batch.targets.codes)
        self.cells += m * n
        self.seeded_cells += m * n * _SEEDED_CELLS[batch.scoring.alphabet]
        self.seeded_cells += (m + n) * _SEEDED_SYMBOL
        if not self.told and self.cells > max(_FEW_CELLS, 2 * self.seeded_cells):
            self.cell_seconds = self.cell_seconds or _cell_seconds(batch)
            if self.cells * self.cell_seconds > _LONG:
                self.told = True
                log.info(
                    "scanning the records read so far takes %s, before their hits are aligned; "
                    "`fast`, a heuristic, would take %s",
                    _about(self.cells * self.cell_seconds),
                    _about(self.seeded_cells * self.cell_seconds),
                )
        return exhaustive(batch)


def choose_finder(alphabet: Alphabet, fast: bool) -> Finder:
    """For one search."""
    if not fast:
        return _Advised() if alphabet in _SEEDED_CELLS else exhaustive
    if alphabet not in _SEEDED_CELLS:
        raise OptionError("`fast` has seeds for DNA and proteins only; search these without it")
    log.info("`fast` is a heuristic: it aligns only round seeds, and may miss weak hits")
    return seeded
