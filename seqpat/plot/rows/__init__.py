"""The parts of the figures of a multiple alignment."""
