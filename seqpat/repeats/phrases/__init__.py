"""Exact phrases: `index` ranks the maximal repeats (`_maximal`) of a suffix array (`_suffixes`)."""

from seqpat.repeats.phrases.index import PhraseIndex, Phrases, repeated_phrases

__all__ = ["PhraseIndex", "Phrases", "repeated_phrases"]
