"""The dot matrix."""
