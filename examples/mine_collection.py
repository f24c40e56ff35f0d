"""Take 100 Swiss-Prot proteins the whole way: select, clean, reduce, mine, evaluate, plot.

Tables and figures are written into the current folder.
"""

from pathlib import Path

import numpy as np

import seqpat
from seqpat.io.labels import labels_of

proteins = seqpat.read(Path(__file__).parent.parent / "data" / "swissprot.fa")

# Select those of a named family, and clean away fragments and copies.
kept, dropped = seqpat.select(proteins, header="family=(?!other)", min_length=100, unique=True)
print(f"Kept {len(kept)} of {len(proteins)} proteins.")
seqpat.write(dropped, "dropped.tsv")

# Reduce the records to one for each group of near copies, and the letters to three numbers.
kept = kept.select(seqpat.cluster(kept, identity=0.9).representatives)
families = labels_of(kept, field="family")
reduced = seqpat.features(kept, pca=3, labels=families)
print(f"{len(kept)} are left at 90% identity.")
print(f"Three components hold {sum(reduced.explained):.0%} of the variance in their composition.")

# Mine without the labels, and then evaluate against them.
found = seqpat.cluster(kept, clusters=len(set(families)), method="average", labels=families)
print(f"Clusters against families: adjusted Rand index {found.agreement['adjusted_rand']:.2f}.")
seqpat.write(found, "families.tsv")

largest = kept.select(np.flatnonzero(found["cluster"] == 0))
motifs = seqpat.discover(largest, motifs=2, max_width=16)
print(f"The {len(largest)} proteins of the largest cluster share", *motifs["consensus"])

links = seqpat.associate(kept, labels=families, top=3)
for word, family, lift in zip(links["a"], links["b"], links["lift"], strict=True):
    print(f"{word} goes with the {family} family (lift {lift:.1f}).")

seqpat.write(reduced, "composition.png")
seqpat.write(found, "families.png")
seqpat.write(motifs, "motifs.png")
