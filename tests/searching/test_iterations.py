"""`search` with `iterations`, on families that drift away from the query a step at a time."""

import logging
import pickle
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import DATA, packaged, program
from seqpat import DNA, PROTEIN, DataError, OptionError
from seqpat.searching import iterations

GLOBINS = DATA / "globins.fa"


def drifting(symbols, length, kept, steps=8, strangers=100):
    """A query, and a database that begins with a chain of relatives."""
    rng, symbols = np.random.default_rng(1), np.array(symbols)
    chain = [rng.choice(symbols, length)]
    for _ in range(steps):
        chain.append(np.where(rng.random(length) < kept, chain[-1], rng.choice(symbols, length)))
    rows = {f"kin{k}": row.tolist() for k, row in enumerate(chain[1:])}
    rows |= {f"other{k}": rng.choice(symbols, length).tolist() for k in range(strangers)}
    join = "".join if len(symbols[0]) == 1 else list
    return {"query": join(chain[0].tolist())}, {name: join(row) for name, row in rows.items()}


@cache
def proteins():
    return drifting(PROTEIN.symbols[:20], 150, 0.6)


def joined(hits):
    return {row["b_name"]: row["round"] for row in hits if row["round"]}


def test_each_round_reaches_further_and_says_so(caplog):
    caplog.set_level(logging.INFO, "seqpat")
    rounds = joined(seqpat.search(*proteins(), iterations=20))
    steps = [rounds.pop(f"kin{k}") for k in range(8)]
    assert not rounds
    assert steps == sorted(steps)
    assert len(seqpat.search(*proteins())) < 5
    for number in set(steps):
        assert f"round {number}: {steps.count(number)} new hit" in caplog.text
    assert f"round {steps[-1] + 1}: nothing new" in caplog.text
    assert f"round {steps[-1] + 2}" not in caplog.text


def test_the_limit_holds_and_is_told(caplog):
    caplog.set_level(logging.INFO, "seqpat")
    assert max(joined(seqpat.search(*proteins(), iterations=2)).values()) == 2
    assert "more `iterations`" in caplog.text


def test_only_hits_within_the_inclusion_join():
    assert not joined(seqpat.search(*proteins(), iterations=3, inclusion=1e-200))
    strict = seqpat.search(*proteins(), iterations=3, evalue=1e-20)
    assert len(strict)
    assert (strict["evalue"] <= 1e-20).all()


def test_a_query_does_not_depend_on_the_others():
    query, database = proteins()
    others = {"none": "", "lone": database["other3"], **query, "last": database["kin7"]}
    together = seqpat.search(others, database, iterations=5)
    for name in ("lone", "query", "last"):
        alone = seqpat.search({name: others[name]}, database, iterations=5, threads=1)
        assert list(together[together["a_name"] == name]) == list(alone)
        assert list(together.family(name)) == list(alone.family())


@pytest.mark.parametrize("room", [1, 1 << 28])
def test_the_database_may_be_a_stream(room, monkeypatch):
    monkeypatch.setattr(iterations, "_IN_MEMORY", room)
    query, database = proteins()
    records = seqpat.sequences(database)
    batches = (
        records.select(range(k, min(k + 3, len(records)))) for k in range(0, len(records), 3)
    )
    streamed = seqpat.search(query, batches, iterations=4)
    assert list(streamed) == list(seqpat.search(query, records, iterations=4))


def test_the_identity_is_with_the_query():
    hits = seqpat.search(Path(f"{GLOBINS}:HBB_HUMAN"), GLOBINS, iterations=3)
    assert hits["identity"][hits["b_name"] == "HBB_HUMAN"].tolist() == [1]
    assert pickle.loads(pickle.dumps(hits)).profiles.names == ("HBB_HUMAN",)


@pytest.mark.parametrize("translated", [False, True])
def test_copies_on_either_strand_of_a_genome_join_alike(translated):
    from Bio.Data.CodonTable import standard_dna_table

    query, database = proteins() if translated else drifting(DNA.symbols[:4], 300, 0.72, 6, 20)
    table = standard_dna_table.back_table
    genes = ["".join(map(table.get, x)) if translated else x for x in database.values()]
    order = np.random.default_rng(0).permutation(len(genes))
    forward = seqpat.sequence("".join(genes[k] for k in order), name="genome")
    first = seqpat.search(query, forward, iterations=8)
    second = seqpat.search(query, forward.reverse_complement(), iterations=8)
    assert (first["round"] > 0).sum() == (8 if translated else 6)
    assert first["round"].max() > 1
    assert set(second["strand"][second["round"] > 0]) == {"-"}
    assert list(first.family()) == list(second.family())


def test_words_iterate_too():
    rounds = joined(
        seqpat.search(*drifting([f"w{k}" for k in range(30)], 80, 0.6, 5), iterations=9)
    )
    assert sorted(rounds) == [f"kin{k}" for k in range(5)]
    assert rounds["kin4"] > 1


def test_the_saved_profile_finds_the_same_and_the_family_is_aligned(cli):
    query, outputs = f"{GLOBINS}:HBB_HUMAN", ("-o", "x.hmm", "-o", "x.a3m", "-o", "x.sto")
    cli(
        "search",
        query,
        "-",
        "--iterations",
        3,
        *outputs,
        "--tblout",
        "x",
        stdin=GLOBINS.read_text(),
    )
    hits, again = (
        seqpat.search(Path(query), GLOBINS, iterations=3),
        seqpat.search(Path("x.hmm"), GLOBINS),
    )
    np.testing.assert_allclose(again["bits"], hits["bits"], atol=0.11)
    family, globins = seqpat.read_alignment("x.a3m"), seqpat.read(GLOBINS)
    assert list(map(str.upper, family)) == list(seqpat.read_alignment("x.sto"))
    assert family[:, family.is_match][0] == str(globins["HBB_HUMAN"])
    for row in list(family.sequences)[1:]:
        name, span = row.name.split("/")
        first, last = map(int, span.split("-"))
        assert str(row).upper() == str(globins[name])[first - 1 : last]


def test_it_finds_what_jackhmmer_finds(tmp_path):
    query, table = Path(f"{packaged('hmmer_tutorial') / '7LESS_DROME'}:1800-1891"), tmp_path / "x"
    seqpat.write(seqpat.read(query), tmp_path / "query.fa")
    seqpat.write(
        seqpat.read(packaged("hmmer_tutorial") / "fn3.sto").without_gaps(), tmp_path / "db.fa"
    )
    files = tmp_path / "query.fa", tmp_path / "db.fa"
    words = [program("jackhmmer"), "-E", "0.001", "--tblout", table, *files]
    subprocess.run(words, check=True, capture_output=True)
    expected = {line.split()[0] for line in table.read_text().splitlines() if line[0] != "#"}
    found = set(seqpat.search(*files, iterations=5)["b_name"])
    assert len(expected & found) >= 0.98 * len(expected) > 50


def test_what_does_not_go_with_it(cli):
    query, database = proteins()
    for options in ({"iterations": 0}, {"inclusion": 0.1}, {"iterations": 2, "gap_open": 9}):
        with pytest.raises(OptionError, match="`iterations`"):
            seqpat.search(query, database, **options)
    with pytest.raises(OptionError, match="from sequences"):
        seqpat.search(seqpat.hmm.build(query), database, iterations=2)
    with pytest.raises(DataError, match="translate"):
        seqpat.search("ACGT" * 30, database, iterations=2)
    assert "--iterations" in cli("search", GLOBINS, GLOBINS, "-o", "x.hmm", code=2).stderr
    assert (
        "one query" in cli("search", GLOBINS, GLOBINS, "--iterations=2", "-ox.a3m", code=2).stderr
    )
