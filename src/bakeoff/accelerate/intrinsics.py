"""Two machine operations that Numba has no Python spelling for."""

from typing import Any

from numba import types
from numba.extending import intrinsic


@intrinsic
def pointer(_: Any, array: Any) -> Any:
    """A contiguous array's data, indexed with no check for negative indices."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a non-zero word."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.int64), generate
