"""Numba compilation, on first use, behind a disk cache that is never stale.

Numba caches a function by its own file alone, and would not notice that something it calls has
changed. So each kernel is compiled through a stub file of its own, named by what the kernel
computes, in a folder named by a hash of symgeo's source. One signature to a file also means that
processes which fill the cache together all write the same thing.
"""

import functools
import hashlib
import importlib.util
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import platformdirs
from numba.extending import intrinsic, register_jitable

from symgeo.native.lanes import building

_lock = threading.RLock()
if sys.platform != "win32":  # A child must not inherit a compilation that is half done.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def digest(*texts: str | bytes) -> str:
    hashed = hashlib.blake2b(digest_size=12)
    for text in texts:
        hashed.update((text.encode() if isinstance(text, str) else text) + b"\0")
    return hashed.hexdigest()


@functools.cache
def _source_digest(*packages: str) -> str:
    root = Path(__file__).parent.parent
    files = (file for package in packages for file in sorted((root / package).rglob("*.py")))
    return digest(*(file.read_bytes() for file in files))


def source_key(function: Any, *uses: str) -> str:
    """A key that changes with the subpackage of `function`, and with those that it `uses`."""
    source = _source_digest(function.__module__.split(".")[1], *uses)
    return digest(source, function.__module__, function.__qualname__)


@functools.cache
def folder() -> Path:
    """This release's folder in the cache; a temporary one if the cache cannot be written."""
    root = os.environ.get("SYMGEO_CACHE") or platformdirs.user_cache_dir("symgeo")
    source = _source_digest("graph", "native", "runtime")
    path = Path(root, digest(source, sys.version, numba.__version__))
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        return Path(tempfile.mkdtemp(prefix="symgeo-"))
    return path


def write(path: Path, text: str) -> None:
    """Make `path` hold `text`. Readers see the old file or the new one, never a part."""
    if path.exists() and path.read_bytes() == text.encode():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    draft.write_bytes(text.encode())
    draft.replace(path)


def import_file(name: str, path: Path, **names: Any) -> ModuleType:
    """Run a file as the module `name`, with `names` already among its globals."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    # No bytecode file: it would be one more thing that can be found cut short.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _through_stub(key: str, body: Any, arity: int, decorator: Callable[..., Any]) -> Any:
    name = f"symgeo_kernel_{key}"
    arguments = ", ".join(f"a{i}" for i in range(arity))
    text = f"def kernel({arguments}):\n    return body({arguments})\n"
    path = folder() / key / "kernel.py"
    with _lock:
        if name not in sys.modules or not hasattr(sys.modules[name], "compiled"):
            write(path, text)
            module: Any = import_file(name, path, body=body)
            try:
                module.compiled = decorator(module.kernel)
            except EOFError, pickle.UnpicklingError:
                shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
                module.compiled = decorator(module.kernel)
        return sys.modules[name].compiled


def _entry_point(key: str, body: Any, signature: Any, nogil: bool = True) -> Any:
    jit = numba.njit(signature, cache=True, nogil=nogil, error_model="numpy", no_cfunc_wrapper=True)
    return _through_stub(key, body, len(signature.args), jit)


def _as_intrinsic(write_code: Callable[..., Any], signature: Any) -> Any:
    def generate(context: Any, builder: Any, packed: Any, args: Any) -> Any:
        values = [builder.extract_value(args[0], i) for i in range(len(signature.args))]
        with building(builder):
            return write_code(context, *values)

    def body(typing_context: Any, *args: Any) -> Any:
        return signature.return_type(numba.types.StarArgTuple.from_types(args)), generate

    return intrinsic(body)


def traced_function(
    key: str, write_code: Callable[..., Any], signature: Any, *, nogil: bool = True
) -> Callable[..., Any]:
    """Compile what `write_code(context, *arguments)` writes over lanes, for calls from Python.

    The result skips Numba's dispatch, so the caller answers for the arguments' types.
    """
    dispatcher = _entry_point(key, _as_intrinsic(write_code, signature), signature, nogil)
    return dispatcher.get_overload(signature)


def traced_address(key: str, write_code: Callable[..., Any], signature: Any) -> int:
    """Compile as `traced_function` does, for calls from other kernels."""
    body = _as_intrinsic(write_code, signature)
    return _through_stub(key, body, len(signature.args), numba.cfunc(signature, cache=True)).address


def jitable(function: Any) -> Any:
    """Mark a plain Numba function that kernels call."""
    return register_jitable(error_model="numpy")(function)


def kernel(signature: Any, *, uses: tuple[str, ...] = ()) -> Callable[[Any], Callable[..., Any]]:
    """Mark a plain Numba function that Python calls; it releases the GIL.

    It is compiled again when its own subpackage changes, or one of those that it `uses`.
    """

    def decorate(function: Any) -> Callable[..., Any]:
        @functools.cache
        def compiled() -> Callable[..., Any]:
            return _entry_point(source_key(function, *uses), jitable(function), signature)

        return functools.wraps(function)(lambda *args: compiled()(*args))

    return decorate
