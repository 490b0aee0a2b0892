"""Arrays on a GPU: views of other libraries' memory, and new arrays of the same library."""

import contextlib
import sys
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numba import cuda

from symgeo.errors import DomainError, Unsupported
from symgeo.runtime.elsewhere import Elsewhere


class Library:
    """The library and the device of an array. Results come from that library's own memory pool."""

    def __init__(self, array: Any) -> None:
        packages = {kind.__module__.partition(".")[0] for kind in type(array).__mro__}
        self.name = next((name for name in ("torch", "cupy") if name in packages), "numba")
        self._device = None if self.name == "numba" else array.device
        self.ordinal = getattr(self._device, "index" if self.name == "torch" else "id", None)

    def selected(self) -> contextlib.ExitStack:
        """A context in which its device is the current one."""
        stack = contextlib.ExitStack()
        if self.ordinal is not None:
            stack.enter_context(cuda.gpus[self.ordinal])
        if self.name == "cupy":
            stack.enter_context(self._device)  # type: ignore[arg-type]
        return stack

    def wait(self) -> None:
        """Finish the work queued so far. PyTorch's interface does not name its stream."""
        if self.name == "torch":
            sys.modules["torch"].cuda.current_stream(self._device).synchronize()

    def empty(self, shape: tuple[int, ...], dtype: str = "float64") -> Any:
        if self.name == "numba":
            return cuda.device_array(shape, np.dtype(dtype))
        module = sys.modules[self.name]
        if self.name == "torch":
            return module.empty(shape, dtype=getattr(module, dtype), device=self._device)
        return module.empty(shape, dtype=dtype)


def view(array: Any) -> Any:
    """Numba's view of the same memory, once the stream that the array names has caught up."""
    if not hasattr(array, "__cuda_array_interface__"):  # The simulator's arrays have none.
        return array
    return cuda.as_cuda_array(array, sync=True)


class OnDevice(Elsewhere):
    """A `Resident` reached code that wants a NumPy array."""

    def run(self, method: Any, args: Any, errors: str, beyond: float | None) -> Any:
        from symgeo.gpu.launch import run  # It imports this module.

        return run(method, args, errors, beyond)


@dataclass(frozen=True, eq=False)
class Resident:
    """A GPU array inside a call. It has no arithmetic, so no NumPy code can copy it unasked."""

    array: Any
    data: Any  # Its `view`
    library: Library
    column: bool = False  # Whether it has a second axis of length 1 that `data` lacks

    @classmethod
    def of(cls, array: Any, argument: str) -> Resident:
        if "float16" in str(getattr(array, "dtype", "")):  # Or bfloat16
            raise Unsupported(f"{argument} has half precision: convert it to float32 or float64")
        library = Library(array)
        with library.selected():
            library.wait()
            data = view(array)
        if data.dtype.kind not in "fiub":
            raise DomainError(f"{argument} must hold real numbers, got dtype {data.dtype}")
        return cls(array, data, library)

    @property
    def shape(self) -> tuple[int, ...]:
        shape = tuple(self.data.shape)
        return (shape[0], 1, *shape[1:]) if self.column else shape

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise OnDevice(
            "this call has a step that does not run on a GPU: copy its arrays to the host"
        )

    __array__ = __truediv__ = _refuse
