from seqpat.cli import run

run()
