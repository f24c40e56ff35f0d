"""The occasionally dishonest casino: recover its two dice from the rolls alone."""

import seqpat
from seqpat.hmm import train

casino = seqpat.HMM(
    start=[0.5, 0.5],
    transitions=[[0.95, 0.05], [0.1, 0.9]],
    emissions=[[1 / 6] * 6, [0.1] * 5 + [0.5]],
    alphabet="123456",
    states=["fair", "loaded"],
)
rolls = casino.sample(100_000, seed=1)

fit = train(rolls.sequences, states=2)
print(fit)
learned = fit.model.replace(states=casino.states)  # the commoner state comes first
for k, state in enumerate(casino.states):
    print(f"{state} die")
    print(f"  stays: true {casino.transitions[k, k]:.3f}, learned {learned.transitions[k, k]:.3f}")
    print(f"  sixes: true {casino.emissions[k, 5]:.3f}, learned {learned.emissions[k, 5]:.3f}")

right = learned.posterior_path(rolls.sequences).path == rolls.path
print(f"The die is named rightly for {right.mean():.0%} of the rolls")

seqpat.plot.save(seqpat.plot.hmm(learned), "casino_model.png")
first = learned.viterbi(rolls.sequences[0][:600])
seqpat.plot.save(seqpat.plot.decoding(first, title="The first 600 rolls"), "casino_rolls.png")
