"""`@kernel` compiles a function with Numba on first use and keeps the machine code on disk.

Numba's own cache misses edits to helpers in other files, shares one unlocked index among
processes and CPUs, and raises when it is damaged or has nowhere to write. Here each compiled
version is one file, named by all that shaped it, written atomically and checked when read.
Whatever goes wrong, the kernel is compiled afresh.

This module alone touches Numba's private cache interface; `tests/compute/test_jit.py` holds it.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from seqpat.compute.progress import log

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile an entry point that Python calls. It runs without the GIL.

    Pass it contiguous arrays that are always, or never, read-only: each kind compiles anew.
    """
    return _cached(function)


def bare_kernel(function: F) -> F:
    """A kernel that neither makes nor returns an array, and so need not count references.

    Counting is atomic: it slows a kernel that hands many shared arrays to its pieces.
    """
    return _cached(function, _nrt=False)


def _cached(function: F, **options: bool) -> F:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache = _Cache(function)
    return cast(F, dispatcher)


def piece(function: F) -> F:
    """Compile a part of a kernel, to be inlined into it. Only kernels and pieces can call it."""
    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    return cast(F, numba.njit(**options)(function))


def cpu_features() -> str:
    """The features of the CPU compiled for, which NUMBA_CPU_FEATURES overrides."""
    return str(cpu_target.target_context.codegen().magic_tuple()[2])


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@cache
def cache_folder() -> Path:
    """This user's folder for this CPU, these libraries and these settings."""
    root = os.environ.get("SEQPAT_CACHE_DIR") or platformdirs.user_cache_dir("seqpat")
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    settings = numba.config.BOUNDSCHECK, numba.config.OPT, numba.config.LOOP_VECTORIZE
    cpu = cpu_target.target_context.codegen().magic_tuple()
    return Path(root) / _digest(versions, settings, cpu)


@cache
def _source_digest(name: str) -> str:
    """Covers a module and each one of its package from which it takes a name, at any depth."""
    packages = {name.partition(".")[0], "seqpat"}
    names, seen = [name], set()
    while names:
        if (name := names.pop()) in seen or name.partition(".")[0] not in packages:
            continue
        seen.add(name)
        if not hasattr(module := sys.modules[name], "__path__"):
            for value in vars(module).values():
                origin = "__name__" if isinstance(value, ModuleType) else "__module__"
                names.append(str(getattr(value, origin, "")))
    modules = [sys.modules[name] for name in sorted(seen)]
    # A constant does not tell which module it came from, so its value is taken.
    constants = [v for m in modules for v in vars(m).values() if isinstance(v, Number)]
    return _digest([Path(module.__file__ or "").read_bytes() for module in modules], constants)


@cache
def _announce() -> None:
    log.info("compiling for this CPU; later runs start at once")


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def _path(self, signature: object) -> Path:
        function = self.function
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        key = _digest(
            _source_digest(function.__module__), function.__qualname__, closure, signature
        )
        return cache_folder() / f"{function.__name__}-{key}"

    def load_overload(self, signature: object, context: Any) -> Any:
        with suppress(Exception):
            stored = self._path(signature).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                # Numba would refresh every registry here, which takes 0.2 s and only
                # compiling needs. Running needs just the allocator.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        _announce()
        return None

    def save_overload(self, signature: object, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that are good in this process only
            return
        with suppress(OSError):
            path = self._path(signature)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The last part names the module of each Numba function that was inlined. Only calls
            # into Python need those, and loading them may import SciPy.
            payload = serialize.dumps((*compiled._reduce()[:-1], ()))
            draft = path.with_suffix(f".{uuid.uuid4().hex}")
            try:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)
