"""HMMER3 files as they are shipped, saved and piped."""

import gzip
import subprocess

import numpy as np
import pytest

import seqpat
from benchmarks.datasets import packaged, program
from seqpat import DataError, read_profiles
from seqpat.hmm.profiles import cache, files


@pytest.fixture
def tutorial():
    return packaged("hmmer_tutorial")


@pytest.fixture
def text(tutorial):
    return (tutorial / "fn3.hmm").read_text()


def assert_same(a, b):
    assert (a.name, a.accession, a.description) == (b.name, b.accession, b.description)
    assert (a.calibration, a.gathering, a.notes) == (b.calibration, b.gathering, b.notes)
    np.testing.assert_allclose(a.emissions, b.emissions, rtol=1e-4)
    np.testing.assert_allclose(a.transitions, b.transitions, rtol=1e-4)


def test_the_numbers_are_those_of_the_file(tutorial):
    (profile,) = read_profiles(tutorial / "fn3.hmm")
    assert (profile.name, profile.accession, len(profile)) == ("fn3", "PF00041.13", 86)
    assert profile.gathering == (8.0, 7.2)
    assert str(profile.consensus).startswith("PSAPENLSVSEVTSTSLTLSWSPP")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff# Fetched by hand\n\n" + text.rstrip(),
        lambda text: text.replace("\n", "  \n\n"),
    ],
)
def test_it_is_the_same_however_it_was_saved(text, file, saved):
    assert_same(read_profiles(file(saved(text), "x"))[0], read_profiles(file(text))[0])


def test_formats_may_be_mixed_and_one_profile_picked(tutorial, text, file):
    convert = program("hmmconvert"), "--outfmt", "3/b", tutorial / "Pkinase.hmm"
    path = file(text.rstrip() + subprocess.check_output(convert, text=True))
    assert read_profiles(path).names == ("fn3", "Pkinase")
    assert_same(read_profiles(f"{path}:PF00069")[0], read_profiles(path)["Pkinase"])
    kinase = read_profiles(tutorial / "Pkinase.hmm")[0]
    np.testing.assert_array_equal(read_profiles(path)[1].emissions, kinase.emissions)


@pytest.mark.parametrize("name", ["fn3.hmm", "MADE1.hmm"])
def test_what_is_written_is_read_again_and_by_hmmer(tutorial, tmp_path, name):
    seqpat.write(profiles := read_profiles(tutorial / name), path := tmp_path / "x.hmm")
    assert_same(read_profiles(path)[0], profiles[0])
    ours, theirs = (
        subprocess.check_output([program("hmmstat"), each], text=True).splitlines()[-1]
        for each in (path, tutorial / name)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:9000], "no closing //"),
        (lambda text: text.replace("LENG  86", "LENG  85"), "not those of a profile of length 85"),
        (lambda text: text.replace("3.16986", "x"), "holds something else"),
        (lambda text: text.replace("3.16986", "0.1"), "do not add up"),
        (lambda text: text.replace("HMMER3/f", "HMMER2.0"), "hmmconvert"),
        (lambda text: text + ">a\nACGT\n", "does not begin here"),
        (lambda text: b"\xba\xed\xed\xe8\x8a\xdf\x01\0", "binary"),
    ],
)
def test_damage_is_named(text, file, damage, message):
    with pytest.raises(DataError, match=message):
        read_profiles(file(damage(text), "x.hmm"))


def test_a_large_file_is_parsed_once_until_it_changes(text, file, tmp_path, monkeypatch):
    parsed, parse = [], files._parsed
    monkeypatch.setattr(files, "_CACHED_FROM", 0)
    monkeypatch.setattr(files, "_parsed", lambda *given: parsed.append(given) or parse(*given))
    monkeypatch.setattr(cache, "_home", lambda: tmp_path / "kept")
    path = file(text, "x.hmm")
    assert_same(read_profiles(path)[0], read_profiles(path)[0])
    assert len(parsed) == 1
    path.write_text(text.replace("NAME  fn3", "NAME  fn4"))
    assert read_profiles(path).names == ("fn4",)
    for kept in tmp_path.glob("kept/*/panels.npy"):
        kept.write_bytes(kept.read_bytes()[:200])
    assert read_profiles(path).names == ("fn4",)
    assert len(parsed) == 3


def test_either_input_may_be_a_pipe(tutorial, text, cli):
    model, protein = tutorial / "fn3.hmm", tutorial / "7LESS_DROME"
    expected = cli("search", model, protein).stdout
    assert cli("search", "-", protein, stdin=text).stdout == expected
    assert cli("search", model, "-", stdin=protein.read_text()).stdout == expected
