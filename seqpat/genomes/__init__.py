"""Compare genomes: their blocks, variants and structural differences."""
