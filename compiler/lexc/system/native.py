"""Run a module of Numba kernels without importing Numba, which takes half a second.

Numba compiles the module once. Its machine code is kept beside the module's bytecode, and from
then on LLVM alone loads it. A kernel takes arrays and whole numbers, returns a whole number, and
lets other threads run meanwhile.
"""

import ctypes
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any, get_args
from zipfile import BadZipFile, ZipFile

import numpy as np
from xxhash import xxh3_64_hexdigest

from lexc.system.cache import cache_path
from lexc.system.text import replacing

_SIGNATURES = "signatures.json"
_NUMBER = "number"


class Kernels:
    """The public functions of the module at `source`, which `imported` returns."""

    def __init__(self, source: Path, imported: Callable[[], ModuleType]) -> None:
        self._source = source
        self._imported = imported
        self._lock = Lock()
        self._functions: dict[str, tuple[Callable[..., int], list[str]]] = {}

    def run(self, name: str, *arguments: np.ndarray | int) -> int:
        """Call a kernel. It checks no bounds, so its arrays must be as long as it says."""
        self.load()
        function, kinds = self._functions[name]
        given = [_kind_of(argument) for argument in arguments]
        if given != kinds:
            raise TypeError(f"{name} takes {kinds}, not {given}")
        return function(*(a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments))

    def load(self) -> None:
        with self._lock:
            if not self._functions:
                self._load()

    def _load(self) -> None:
        import llvmlite
        from llvmlite import binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        processor = {"cpu": llvm.get_host_cpu_name(), "features": ""}
        # Not every system tells its processor's features.
        with suppress(RuntimeError):
            processor["features"] = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_default_triple().create_target_machine(
            **processor, opt=3, jit=True
        )
        sources = self._source.read_bytes() + Path(__file__).read_bytes()
        name = xxh3_64_hexdigest(f"{llvmlite.__version__} {processor}".encode() + sources)
        places = [
            self._source.with_name("__pycache__") / f"{self._source.stem}-{name}.zip",
            cache_path("kernels", name, ".zip"),
        ]
        parts = next(_kept_in(places), None)
        if parts is None:
            parts = _compiled(self._imported(), machine)
            _keep(parts, places)
        # The functions live for as long as their engine does.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        signatures = json.loads(parts.pop(_SIGNATURES))
        for code in parts.values():
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        for kernel, (symbol, kinds) in signatures.items():
            prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(kinds))
            self._functions[kernel] = prototype(self._engine.get_function_address(symbol)), kinds


def _kind_of(argument: np.ndarray | int) -> str:
    if not isinstance(argument, np.ndarray):
        return _NUMBER
    return argument.dtype.name if argument.flags.c_contiguous else "a strided array"


def _kept_in(places: list[Path]) -> Iterator[dict[str, bytes]]:
    """A ZIP file has a checksum for each part, so damaged code is never run."""
    for place in places:
        with suppress(OSError, BadZipFile, EOFError, RuntimeError), ZipFile(place) as archive:
            yield {name: archive.read(name) for name in archive.namelist()}


def _keep(parts: dict[str, bytes], places: list[Path]) -> None:
    for place in places:
        with suppress(OSError):
            place.parent.mkdir(parents=True, exist_ok=True)
            with replacing(place) as draft, ZipFile(draft, "w") as archive:
                for name, content in parts.items():
                    archive.writestr(name, content)
            return


def _compiled(module: ModuleType, machine: Any) -> dict[str, bytes]:
    """Return each kernel's machine code, and the signatures that its annotations give."""
    import numba
    from llvmlite import binding as llvm

    parts = {}
    signatures = {}
    for name in module.__all__:
        function = getattr(module, name)
        hints = [p.annotation for p in inspect.signature(function).parameters.values()]
        kinds = [_NUMBER if hint is int else _element_of(hint) for hint in hints]
        types = [
            numba.int64 if kind == _NUMBER else numba.types.CPointer(getattr(numba, kind))
            for kind in kinds
        ]
        kernel = numba.cfunc(numba.int64(*types), error_model="numpy", forceinline=True)(function)
        code = llvm.parse_assembly(kernel.inspect_llvm())
        needed = [f.name for f in code.functions if f.is_declaration and f.name[:5] != "llvm."]
        if needed:
            raise TypeError(f"{name} would need Numba to run, as it calls {needed}")
        parts[name] = machine.emit_object(code)
        signatures[name] = kernel.native_name, kinds
    return parts | {_SIGNATURES: json.dumps(signatures).encode()}


def _element_of(hint: Any) -> str:
    """Return `uint8` for `NDArray[np.uint8]`."""
    while get_args(hint):
        hint = get_args(hint)[-1]
    return str(np.dtype(hint).name)
