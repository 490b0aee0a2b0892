"""How arrays reach a kernel from Python: through the buffer protocol, whatever their axes.

Numba's own array type would need a flat view of each, and allocates an owner for it. Together those
cost more than most formulas do on one point.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, unbox

from symgeo.native.lanes import I32, I64

_BYTES = ir.IntType(8).as_pointer()
_C_CONTIGUOUS = 0x38  # PyBUF_C_CONTIGUOUS


class Memory(types.Type):
    """The address and the count of 8-byte items. The caller answers for their type.

    An array that is not C-contiguous raises NumPy's `ValueError`.
    """

    def __init__(self, item: types.Type) -> None:
        self.item = item
        super().__init__(f"Memory({item})")


@register_model(Memory)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Memory) -> None:
        members = [("data", types.CPointer(kind.item)), ("count", types.int64)]
        super().__init__(manager, kind, members)


@unbox(Memory)
def _unbox(kind: Memory, array: ir.Value, c: Any) -> NativeValue:
    builder, view = c.builder, c.pyapi.alloca_buffer()
    signature = ir.FunctionType(I32, [c.pyapi.pyobj, view.type, I32])
    get = cgutils.get_or_insert_function(builder.module, signature, "PyObject_GetBuffer")
    failed = cgutils.is_not_null(builder, builder.call(get, [array, view, I32(_C_CONTIGUOUS)]))
    # A Py_buffer begins with the address, the owner and the length in bytes.
    fields = builder.bitcast(view, ir.LiteralStructType([_BYTES, _BYTES, I64]).as_pointer())
    address, length = (builder.load(cgutils.gep_inbounds(builder, fields, 0, k)) for k in (0, 2))
    memory = cgutils.create_struct_proxy(kind)(c.context, builder)
    memory.data = builder.bitcast(address, memory.data.type)
    memory.count = builder.lshr(length, I64(3))
    return NativeValue(memory._getvalue(), failed, lambda: c.pyapi.release_buffer(view))


FLOATS, INTEGERS = Memory(types.float64), Memory(types.int64)
