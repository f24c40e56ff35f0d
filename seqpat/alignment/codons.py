"""Where the amino acids of a translated side lie in its DNA."""

from typing import Any, NamedTuple


class Codons(NamedTuple):
    """For one alignment or, as arrays, for each of many."""

    side: str
    """The one that was translated: `a` or `b`."""
    record: Any
    """The DNA's number in its input."""
    origin: Any
    """The coordinate from which the first codon of the reading frame runs up or, reversed, down."""
    reverse: Any
    length: Any
    """That of the whole DNA."""

    def take(self, rows: Any) -> "Codons":
        return Codons(self.side, *(column[rows] for column in self[1:]))

    def at(self, places: Any) -> Any:
        """The coordinate before each of these amino acids. On a circle it may be a lap out."""
        return self.origin + places * (3 - 6 * self.reverse)

    def span(self, start: Any, end: Any) -> tuple[Any, Any]:
        """Amino acids as bases of the forward strand. Across an origin they end past the length."""
        low = self.at(start + (end - start) * self.reverse) % self.length
        return low, low + 3 * (end - start)

    def frame(self, start: Any, end: Any) -> Any:
        """BLAST's number for the frame of these bases: 1 to 3, or -1 to -3 from the far end."""
        backwards = (self.length - end) % self.length
        return (start % 3 + 1) * (1 - self.reverse) - (backwards % 3 + 1) * self.reverse
