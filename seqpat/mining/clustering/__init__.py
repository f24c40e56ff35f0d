"""`cluster`: around representatives at an identity, or into a number of groups."""
