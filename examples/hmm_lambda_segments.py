"""Cut phage lambda into stretches of like composition, with no labels to learn from."""

from pathlib import Path

import seqpat
from seqpat.hmm import train

genome = seqpat.read(Path(__file__).parent.parent / "data" / "lambda.fa")
fit = train(genome, states=2)
print(fit)

gc = dict(zip(fit.model.states, fit.model.emissions[:, 1:3].sum(axis=1), strict=True))
decoded = fit.model.viterbi(genome)
for row in decoded.segments:
    print(f"{row['start'] + 1:>6}-{row['end']:<6} {row['state']}, {gc[row['state']]:.0%} G+C")

fit.model.save("lambda.json")
seqpat.plot.save(seqpat.plot.decoding(decoded, title="Phage lambda"), "lambda_segments.png")
