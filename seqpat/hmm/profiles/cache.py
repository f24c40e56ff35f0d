"""Keep the arrays of a large file of profiles, to be mapped into memory the next time."""

import hashlib
import json
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from seqpat.hmm.profiles.collection import Profiles
from seqpat.hmm.storage import alphabet_value, stored_alphabet

_VERSION = 1  # of the arrays' layout
_KEPT = 8  # the files that were used last; Pfam takes half a gigabyte
_TEXTS = "names", "accessions", "descriptions", "notes"
_ARRAYS = [field.name for field in fields(Profiles)[1 + len(_TEXTS) :]]


def _home() -> Path:
    from seqpat.compute.jit import cache_folder

    return cache_folder().with_name("profiles")


def _loaded(folder: Path) -> Profiles:
    alphabet, *texts = json.loads((folder / "texts.json").read_bytes())
    arrays = (np.asarray(np.load(folder / f"{key}.npy", "r")) for key in _ARRAYS)
    return Profiles(stored_alphabet(alphabet), *map(tuple, texts), *arrays)  # type: ignore[arg-type]


def _save(profiles: Profiles, folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    others = sorted(folder.parent.iterdir(), key=lambda each: -each.stat().st_mtime)
    for stale in (folder, *others[_KEPT - 1 :]):
        shutil.rmtree(stale, ignore_errors=True)
    with TemporaryDirectory(dir=folder.parent) as name:
        texts = [alphabet_value(profiles.alphabet), *(getattr(profiles, key) for key in _TEXTS)]
        Path(name, "texts.json").write_text(json.dumps(texts), "ascii")
        for key in _ARRAYS:
            np.save(Path(name, f"{key}.npy"), getattr(profiles, key))
        Path(name).rename(folder)


def through(path: Path, parse: Callable[[], Profiles]) -> Profiles:
    """The profiles of a file as they were kept, or else parsed and kept if there is room."""
    facts = path.stat()
    key = _VERSION, str(path.resolve()), facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
    folder = _home() / hashlib.sha256(repr(key).encode()).hexdigest()
    with suppress(OSError, ValueError, EOFError):
        profiles = _loaded(folder)
        with suppress(OSError):
            folder.touch()
        return profiles
    profiles = parse()
    with suppress(OSError):
        _save(profiles, folder)
    return profiles
