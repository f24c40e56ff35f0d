"""python -m benchmarks [--avx2] [WORD...]: run each `bench_*` function whose name holds a word."""

import compileall
import importlib
import os
import pkgutil
import sys
from pathlib import Path

import seqpat
from benchmarks.datasets import MissingError
from seqpat.compute import default_threads

words = [word for word in sys.argv[1:] if word != "--avx2"]
if "--avx2" in sys.argv:  # Numba reads these on import, here and in each command
    os.environ["NUMBA_CPU_NAME"] = "haswell"
    os.environ["NUMBA_CPU_FEATURES"] = "+avx2,+fma,+popcnt,+bmi,+bmi2,+lzcnt"
width = importlib.import_module("seqpat.compute.simd").REGISTER_BYTES

compileall.compile_dir(Path(seqpat.__file__).parent, quiet=1)  # as pip does on installing
print(f"{default_threads()} cores, {width}-byte registers; a ratio is peer time over ours")
for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
    if found.name.startswith("_"):
        continue
    for key, bench in list(vars(importlib.import_module(f"benchmarks.{found.name}")).items()):
        name = f"{found.name}.{key.removeprefix('bench_')}"
        if key.startswith("bench_") and any(word in name for word in words or [""]):
            print(f"\n{name}", flush=True)
            try:
                bench()
            except (MissingError, ModuleNotFoundError) as error:
                print(f"left out: {error}")
