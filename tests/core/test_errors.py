import pickle

import pytest

import seqpat
from seqpat.core.alphabet import SymbolError
from seqpat.errors import DataError, LimitError


def test_a_foreign_symbol_keeps_its_kind_and_place(tmp_path):
    (path := tmp_path / "a.fa").write_text(">x\nACGT\n>y\nACJT\n")
    with pytest.raises(SymbolError) as caught:
        seqpat.read(path, alphabet="dna")
    error = pickle.loads(pickle.dumps(caught.value))
    assert type(error) is SymbolError
    assert (error.file, error.record, error.position, error.symbol) == (str(path), "y", 2, "J")
    error.cure = "use another model"
    assert str(error) == f"{path}, record 'y', position 3: 'J' is not DNA; use another model"


@pytest.mark.parametrize("error", [DataError("a; b"), LimitError("a", "b")])
def test_errors_pickle(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), "a; b", vars(error))
