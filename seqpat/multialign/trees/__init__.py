"""`tree`: distances, neighbour joining, rooting and the bootstrap."""
