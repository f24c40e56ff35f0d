"""Find the CpG islands of the human beta-globin cluster, and of a sample with known ones."""

from pathlib import Path

import seqpat

model = seqpat.HMM.load("cpg")

cluster = seqpat.read(Path(__file__).parent.parent / "data" / "beta_globin.embl")
islands = model.viterbi(cluster).only("island").segments
print(f"{cluster.names[0]}: {len(islands)} islands; the cluster is known to be poor in them")
for start, end in zip(islands["start"], islands["end"], strict=True):
    letters = str(cluster[0][start:end]).upper()
    print(f"  {start + 1}-{end}: {letters.count('CG')} CpGs in {len(letters)} bases")

truth = model.sample(200_000)
decoded = model.viterbi(truth.sequences)
real, called = (each.path == model.states.index("island") for each in (truth, decoded))
print(f"In a sample of the model itself, {called[real].mean():.0%} of the island bases are found,")
print(f"and {real[called].mean():.0%} of those called are right")
seqpat.write(decoded.only("island"), "cpg_islands.bed")
seqpat.plot.save(seqpat.plot.decoding(decoded), "cpg_islands.png")
