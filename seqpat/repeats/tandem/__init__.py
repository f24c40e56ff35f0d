"""Approximate tandem repeats: propose periods, fit a consensus to each, keep one call a locus.

`search` has the public calls, `cuts` opens circles, and `calling` runs the steps. `_periods`
proposes, `_consensus` fits by the alignments of `_wraparound` under the scores of `log_odds`,
`_loci` chooses, `fundamental` checks the periods, and `_units` describes what was chosen.
"""
