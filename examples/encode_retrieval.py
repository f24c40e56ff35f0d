"""Find the pictures most like a striped star: by outline, then by shape and texture as weighed."""

from pathlib import Path

import numpy as np

import seqpat
from seqpat.core import Features
from seqpat.encoders import measure_shape, trace_chains

QUERY = "star-striped"
paths = sorted((Path(__file__).parent.parent / "data" / "shapes").glob("*.png"))
names = [path.stem for path in paths]


def report(title, table):
    row = table[names.index(QUERY)]
    print(f"{title:22}", *(f"{names[k]:14} {row[k]:.2f} " for k in np.argsort(row)[1:4]))


chains = [trace_chains(path) for path in paths]
report("chain code", seqpat.distances([found.records[0] for found in chains]))

rows = [measure_shape(path, invariant=True, texture=True).rows for path in paths]
table = Features(names, rows[0].columns, np.vstack(rows))
for shape, texture in ((1, 0), (1, 1), (0, 1)):
    weight = {"shape": shape, "texture": texture}
    report(f"shape {shape}, texture {texture}", seqpat.distances(table, weight=weight))

outlines = [(path, found.finding) for path, found in zip(paths, chains, strict=True)]
seqpat.plot.save(seqpat.plot.sheet(outlines), "outlines.png")
