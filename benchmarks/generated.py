"""Seeded inputs of any size. Each maker gives its files by role, and writes them only once."""

import itertools
from functools import cache, wraps

import numpy as np
from PIL import Image

import seqpat
from benchmarks import photos
from benchmarks.datasets import rearranged_genomes
from benchmarks.harness import SCRATCH
from seqpat import DNA, PROTEIN, Sequence, Table, encoders

SEED = 4099  # nothing was tuned on it


def _maker(make):
    """`make(size, rng)` maps each file's name to what `seqpat.write` takes, a text or pictures."""

    @cache
    @wraps(make)
    def files(size):
        (folder := SCRATCH / f"{make.__name__}{size}").mkdir()
        for name, content in make(size, np.random.default_rng(SEED)).items():
            if isinstance(content, str):
                (folder / name).write_text(content)
            elif isinstance(content, list):
                (folder / name).mkdir()
                for k, pixels in enumerate(content):
                    Image.fromarray(pixels).save(folder / name / f"{k:04}.png", compress_level=1)
            else:
                seqpat.write(content, folder / name)
        return {path.stem: path for path in folder.iterdir()}

    return files


def _worn(codes, share, symbols, rng):
    """A copy with this share of its symbols drawn anew, and a tenth as many deleted."""
    chances = rng.random(len(codes))
    codes = np.where(chances < share, rng.integers(0, symbols, len(codes), np.uint8), codes)
    return codes[chances < 1 - share / 10]


@_maker
def bases(size, rng):
    """A genome and its rearranged relative."""
    a, b, _ = rearranged_genomes(size, seed=SEED)
    primers = (str(a[k : k + 20]) for k in rng.integers(0, size - 20, 100).tolist())
    return {
        "a.fa": a,
        "b.fa": b,
        "primers.fa": "".join(f">p{k}\n{primer}\n" for k, primer in enumerate(primers)),
    }


@_maker
def repetitive(size, rng):
    """Each 10 kb holds a tandem array and a copy of one of five elements; each 100 kb an island."""
    elements = [rng.integers(0, 4, length, np.uint8) for length in (150, 300, 300, 600, 1200)]
    parts = []
    for k in range(size // 10_000):
        unit = rng.integers(0, 4, rng.integers(2, 60), np.uint8)
        planted = [_worn(part, 0.1, 4, rng) for part in (np.resize(unit, 200), elements[k % 5])]
        shares = [0.18, 0.32, 0.32, 0.18] if k % 10 == 1 else [0.25] * 4
        plain = rng.choice(4, 10_000 - sum(map(len, planted)), p=shares).astype(np.uint8)
        parts += [plain[:4000], planted[0], plain[4000:], planted[1]]
    return {"a.fa": Sequence(np.concatenate(parts), DNA, name="repetitive")}


def _families(size, alphabet, lengths, rng):
    """Families of ten, a fifth as many queries, and a label and a number in each header."""
    symbols = 4 if alphabet == DNA else 20
    roots = [rng.integers(0, symbols, n, np.uint8) for n in rng.integers(*lengths, size // 10)]

    def fasta(prefix, count):
        for k in range(count):
            family = k % len(roots)
            record = Sequence(_worn(roots[family], rng.uniform(0.02, 0.2), symbols, rng), alphabet)
            yield f">{prefix}{k} label=f{family} value={family % 7 + rng.random():.2f}\n{record}\n"

    return {"a.fa": "".join(fasta("r", size)), "b.fa": "".join(fasta("q", size // 5))}


@_maker
def genes(size, rng):
    return _families(size, DNA, (400, 600), rng)


@_maker
def proteins(size, rng):
    return _families(size, PROTEIN, (100, 500), rng)


@_maker
def sites(size, rng):
    """Random records of 100 bases that share a worn motif."""
    rows, motif = rng.integers(0, 4, (size, 100), np.uint8), rng.integers(0, 4, 14, np.uint8)
    for row, start in zip(rows, rng.integers(0, 80, size), strict=True):
        site = _worn(motif, 0.1, 4, rng)
        row[start : start + len(site)] = site
    return {"a.fa": "".join(f">r{k}\n{Sequence(row, DNA)}\n" for k, row in enumerate(rows))}


@_maker
def words(size, rng):
    """Lines of ten words, of which nine are one of 200 templates."""
    templates = [" ".join(f"w{k}" for k in row) for row in rng.integers(0, 900, (200, 9))]
    lines = zip(rng.zipf(1.3, size // 10) % 200, rng.integers(0, 5000, size // 10), strict=True)
    return {"log.txt": "".join(f"{templates[kind]} {number}\n" for kind, number in lines)}


@_maker
def rows(size, rng):
    """Four measures of three classes, a fifth as many queries, and a matcher's answers."""

    def table(count):
        classes = rng.integers(0, 3, count)
        measures = {key: (rng.normal(size=count) + classes).round(3) for key in "wxyz"}
        return {"name": [f"r{k}" for k in range(count)], "label": classes, **measures}

    known, asked = table(size), table(size // 5)
    del asked["label"]
    answers = {"name": known["name"], "label": known["w"].round().clip(0, 2).astype(int)}
    scores = {"label": (known["label"] > 0).astype(int), "score": known["x"]}
    tables = {"known": known, "asked": asked, "answers": answers, "scores": scores}
    return {f"{name}.tsv": Table(columns) for name, columns in tables.items()}


def _pictures(size, distinct):
    return {"pictures": list(itertools.islice(itertools.cycle(distinct), size))}


@_maker
def blobs(size, rng):
    """A grainy, skin-coloured star that drifts across a blue ground."""
    y, x = np.indices((240, 320))
    place = x - 140 + 1j * (y - 120)
    inside = abs(place) < 70 + 20 * np.cos(5 * np.angle(place))
    first = np.where(inside[..., None], [220, 160, 130], [30, 50, 110])
    first = (first + rng.normal(0, 6, (240, 320, 1))).clip(0, 255).astype(np.uint8)
    return _pictures(size, (np.roll(first, 2 * step, 1) for step in (0, 1, 2, 3, 2, 1)))


@_maker
def barcodes(size, rng):
    return _pictures(size, (photos.photo(photos.random_number(rng), rng) for _ in range(4)))


@_maker
def eyes(size, _):
    return _pictures(size, (encoders.synthetic_eye(k, 1, seed=SEED).pixels for k in (1, 2)))


@_maker
def displays(size, _):
    return _pictures(size, map(encoders.draw_led, encoders.generate_led(10)))
