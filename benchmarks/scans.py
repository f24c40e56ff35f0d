"""Barcodes and irises: accuracy and speed."""

import subprocess
import time
from collections import Counter

import numpy as np
from PIL import Image

from benchmarks import photos
from benchmarks.datasets import MissingError, dataset, program
from benchmarks.harness import SCRATCH, SEQPAT, command, compare
from seqpat.core import SequenceSet
from seqpat.distance import distances
from seqpat.encoders import read_picture
from seqpat.encoders.iris import read_iris, synthetic_eye
from seqpat.encoders.upc import read_upc
from seqpat.errors import DataError
from seqpat.evaluation import Matching

SEED = 2027  # of all that is reported; the encoders' settings were chosen on other seeds


def _ours(grey):
    try:
        return read_upc(grey).digits
    except DataError:
        return None


def _zxing(grey):
    try:
        import zxingcpp
    except ImportError:
        raise MissingError("needs zxing-cpp") from None
    found = zxingcpp.read_barcode(grey, [zxingcpp.BarcodeFormat.EAN13, zxingcpp.BarcodeFormat.UPCA])
    return found and found.text


def _zbar(grey):
    Image.fromarray(grey).save(path := SCRATCH / "barcode.pgm")
    words = program("zbarimg"), "-q", "--nodbus", "--raw", "-Sdisable", "-Sean13.enable", path
    found = subprocess.run(words, capture_output=True, text=True, check=False).stdout.split()
    return found[0] if found else None


def _tally(job, cases, readers):
    """Cases are pictures with their numbers, or with None where nothing should be read."""
    cells = [f"{job} ({len(cases)})"]
    for name, reader in readers.items():
        reader(cases[0][0])
        counts, start = Counter(), time.perf_counter()
        for grey, number in cases:
            if found := reader(grey):
                counts[found.zfill(13) == (number or "").zfill(13)] += 1
        each = (time.perf_counter() - start) / len(cases)
        cells.append(f"{name} {counts[True]} right, {counts[False]} wrong, {1e3 * each:.1f} ms")
    print(" | ".join(cells), flush=True)


def bench_upc_photos():
    """Settings were chosen on the even places of each folder's sorted files, never on the odd.

    Times are means for a decoded picture on one thread; zbar's include starting its process.
    `ean13-2/23` and `28` show a book with two codes. We give the whole, central one, and the key
    lists the one that the picture's edge cuts.
    """
    readers = {"seqpat": _ours, "zxing-cpp": _zxing, "zbar": _zbar}
    folders = [sorted(path.glob("*.png")) for path in sorted(dataset("barcodes").iterdir())]
    for half, first in (("development half", 0), ("held-out half", 1)):
        cases = []
        for path in (path for folder in folders for path in folder[first::2]):
            answer, grey = path.with_suffix(".txt"), read_picture(path).grey
            number = answer.read_text().strip() if answer.exists() else None
            cases.append((np.rint(255 * grey).astype(np.uint8), number))
        _tally(f"{half}, barcodes", [case for case in cases if case[1]], readers)
        _tally(f"{half}, none", [case for case in cases if not case[1]], readers)


def bench_upc_synthetic():
    rng, readers = np.random.default_rng(SEED), {"seqpat": _ours, "zxing-cpp": _zxing}
    numbers = [photos.random_number(rng) for _ in range(50)]
    for blur in (0.3, 0.7, 1.1, 1.4, 1.7):
        cases = [(photos.photo(number, rng, blur=blur), number) for number in numbers]
        _tally(f"blur of {blur} modules", cases, readers)

    def spoilt(label):
        return photos.photo(label, rng, blur=rng.uniform(0.3, 1.2), module=1.7, size=(260, 260))

    cases = [(spoilt(photos.damaged(number, rng)), number) for number in numbers * 8]
    _tally("partly hidden", cases, readers)
    _tally("other stripes", [(spoilt(photos.stripes(rng)), None) for _ in range(100)], readers)


def bench_upc_commands():
    rng, folder = np.random.default_rng(SEED), dataset("barcodes")
    large = Image.fromarray(photos.photo("036000291452", rng)).resize((4000, 3000), Image.BICUBIC)
    large.save(SCRATCH / "large.jpg")
    jobs = {
        "one photo": [folder / "upca-1/10.png"],
        "one photo of 12 megapixels": ["large.jpg"],
        "219 photos": sorted(folder.glob("*/*.png")),
    }
    for job, paths in jobs.items():
        peer = command(program("zbarimg"), "-q", "--nodbus", *paths, ok=())
        compare(job, command(SEQPAT, "encode", "upc", *paths, ok=(0, 1)), {"zbarimg": peer})


def eye_variants(path):
    """A name, the pixels, and the scale and shift that were applied."""
    grey, rng = read_picture(path).grey, np.random.default_rng(SEED)
    yield "as it is", grey, 1, 0
    for scale in (0.4, 0.7, 2):
        size = round(grey.shape[1] * scale), round(grey.shape[0] * scale)
        yield (
            f"scaled by {scale}",
            np.array(Image.fromarray(grey).resize(size)).clip(0, 1),
            scale,
            0,
        )
    for shift in (110 + 60j, -90 - 45j):
        moved = Image.fromarray(grey).rotate(0, translate=(shift.real, shift.imag))
        yield f"shifted by ({shift.real:.0f}, {shift.imag:.0f})", np.array(moved), 1, shift
    for noise in (0.04, 0.12):
        yield f"noise of {noise}", (grey + rng.normal(0, noise, grey.shape)).clip(0, 1), 1, 0


def eye_error(found, scale, shift):
    """The worst of the pupil's centre and both radii against model-made labels, in the pixels of
    the original."""
    pupil, iris = found.pupil.scaled(1 / scale), found.iris.scaled(1 / scale)
    return max(
        abs(pupil.centre - shift - (328 + 233j)), abs(pupil.radius - 62), abs(iris.radius - 120)
    )


def bench_iris_real():
    """The one real eye is model-labelled, and was also used in development."""
    for name, pixels, scale, shift in eye_variants(path := dataset("eye.png")):
        print(f"eye.png {name} | worst error {eye_error(read_iris(pixels), scale, shift):.1f} px")
    picture = read_picture(path)
    compare("read_iris, 640 x 480", lambda: read_iris(picture))
    compare("encode iris, one picture", command(SEQPAT, "encode", "iris", path))


def bench_iris_synthetic():
    """On a seed not used in development. Synthetic eyes say nothing of the rates on real ones."""
    eyes = [synthetic_eye(eye, capture, seed=SEED) for eye in range(100) for capture in range(5)]
    found, labels = [read_iris(eye.pixels) for eye in eyes], [eye.label for eye in eyes]
    for part in ("pupil", "iris"):
        errors = abs(np.subtract(*([getattr(e, part) for e in side] for side in (eyes, found))))
        print(f"{part} | mean error {errors.mean():.2f} px | worst {errors.max():.1f} px")
    codes = SequenceSet.of(iris.record for iris in found)
    for job, shifts in (("best of 17 shifts", None), ("unshifted", 0)):
        matching = Matching.of_matrix(distances(codes, shifts=shifts), labels, hamming=True)
        (genuine, impostor), summary = matching.fits, matching.summary()
        print(
            f"100 x 5 synthetic eyes, {job} | d' {matching.d_prime:.1f}",
            f"genuine {genuine.mean:.3f} ± {genuine.stdev:.3f}, at most {matching.genuine[-1]:.3f}",
            f"impostors {impostor.mean:.3f} ± {impostor.stdev:.3f}",
            f"nearest impostor {matching.impostor[0]:.3f}",
            f"EER {matching.equal_error_rate:.2%} | rank 1 {summary['rank_1']:.1%}",
            f"undecided {summary['undecided_pairs']}",
            sep=" | ",
        )
