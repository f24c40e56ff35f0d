"""`deviations`: the stretches of a long sequence that differ from its norm."""
