"""The parts of a dot plot, which its figure and its page share."""
