"""A matrix product that skips the zeros which ReLU leaves, about half of all terms.

Each cell is one chain of fused multiply-adds in index order. OpenBLAS computes most shapes the
same way, and adding zero changes nothing, so the results are equal bit for bit. `is_exact` checks
that for each shape on this machine; where it does not hold, BLAS is used.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from bakeoff.accelerate.intrinsics import compiled, pointer

_FEATURES = binding.get_host_cpu_features()
IS_WIDE = bool(_FEATURES.get("avx512f"))
_LANES = 8 if IS_WIDE else 4
_VECTORS = 13  # a strip of the result fills 13 of AVX2's 16 registers
_STRIP = _LANES * _VECTORS
# Rows of a packed strip: they fit a first-level cache of 32 kB, and one word of flags.
_BLOCK = 36 if IS_WIDE else 52
NARROWEST = 28  # below this, too few chains are in flight to beat BLAS
_VECTOR = ir.VectorType(ir.DoubleType(), _LANES)
Array = np.ndarray

_jit = compiled(nogil=True, error_model="numpy")


def _vector_at(builder: Any, base: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(base, [offset]), _VECTOR.as_pointer())


@intrinsic
def _add_rows(
    _: Any,
    out: Any,
    at: Any,
    width: Any,
    a: Any,
    first: Any,
    step: Any,
    packed: Any,
    flags: Any,
    fresh: Any,
) -> Any:
    """out[at:at + width] += a[first + k * step] * packed[k] for each bit k of flags, in registers.

    The last vector ends at `width`, so it may overlap the one before. `fresh` starts from zero.
    """

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        out, at, width, a, first, step, packed, flags, fresh = args
        vector, integer = _VECTOR, ir.IntType(64)
        fma = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fma.v{_LANES}f64"
        )
        done = builder.append_basic_block()
        switch = builder.switch(
            builder.sdiv(builder.add(width, integer(_LANES - 1)), integer(_LANES)), done
        )
        for count in range(-(-NARROWEST // _LANES), _VECTORS + 1):
            switch.add_case(integer(count), start := builder.append_basic_block())
            test, body, end = (builder.append_basic_block() for _ in range(3))
            builder.position_at_end(start)
            offsets = [
                *(integer(_LANES * v) for v in range(count - 1)),
                builder.sub(width, integer(_LANES)),
            ]
            cells = [_vector_at(builder, out, builder.add(at, offset)) for offset in offsets]
            sums = [cgutils.alloca_once_value(builder, vector([0.0] * _LANES)) for _ in cells]
            with builder.if_then(builder.not_(fresh)):
                for total, cell in zip(sums, cells, strict=True):
                    builder.store(builder.load(cell, align=8), total)
            remaining = cgutils.alloca_once_value(builder, flags)
            builder.branch(test)
            builder.position_at_end(test)
            word = builder.load(remaining)
            builder.cbranch(builder.icmp_signed("!=", word, integer(0)), body, end)
            builder.position_at_end(body)
            k = builder.cttz(word, cgutils.true_bit)
            builder.store(builder.and_(word, builder.sub(word, integer(1))), remaining)
            scalar = builder.load(builder.gep(a, [builder.add(first, builder.mul(k, step))]))
            factor = vector([0.0] * _LANES)
            for lane in range(_LANES):
                factor = builder.insert_element(factor, scalar, integer(lane))
            row = builder.gep(packed, [builder.mul(k, integer(_STRIP))])
            for v, total in enumerate(sums):
                term = builder.load(_vector_at(builder, row, integer(_LANES * v)), align=8)
                builder.store(builder.call(fma, [factor, term, builder.load(total)]), total)
            builder.branch(test)
            builder.position_at_end(end)
            for total, cell in zip(sums, cells, strict=True):
                builder.store(builder.load(total), cell, align=8)
            builder.branch(done)
        builder.position_at_end(done)

    whole = types.int64
    return types.void(out, whole, whole, a, whole, whole, packed, whole, types.boolean), generate


@intrinsic
def _copy_vector(_: Any, target: Any, to: Any, source: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        vector = builder.load(_vector_at(builder, *args[2:]), align=8)
        builder.store(vector, _vector_at(builder, *args[:2]), align=8)

    return types.void(target, types.int64, source, types.int64), generate


@intrinsic
def _nonzero(_: Any, values: Any, at: Any) -> Any:
    """One bit for each value of the vector from `at` on."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        vector = builder.load(_vector_at(builder, *args), align=8)
        lanes = builder.fcmp_unordered("!=", vector, _VECTOR([0.0] * _LANES))
        return builder.zext(builder.bitcast(lanes, ir.IntType(_LANES)), ir.IntType(64))

    return types.int64(values, types.int64), generate


@_jit
def aligned(size: int) -> Array:
    """Room that starts on a cache line, so that no vector straddles two."""
    room = np.empty(size + 8)
    start = (-room.ctypes.data % 64) // 8
    return room[start : start + size]


@_jit
def _flag_terms(A: Array, transposed: bool, top: int, size: int, all_flags: Array) -> None:
    """For each row of the product, which of its terms from `top` on are not zero."""
    a, flags, stride = pointer(A), pointer(all_flags), A.shape[1]
    if transposed:
        all_flags[:] = 0
        for k in range(size):
            for i in range(stride):
                flags[i] |= np.int64(a[(top + k) * stride + i] != 0.0) << k
    elif size < _LANES:
        all_flags[:] = (1 << size) - 1
    else:
        for i in range(len(A)):
            at = i * stride + top
            word = _nonzero(a, at + size - _LANES) << (size - _LANES)
            for k in range(0, size - _LANES, _LANES):
                word |= _nonzero(a, at + k) << k
            flags[i] = word


@_jit
def _pack(
    B: Array, transposed: bool, top: int, size: int, left: int, span: int, room: Array
) -> None:
    """Copy a strip of the right factor, in the order in which `_add_rows` reads it."""
    b, packed, stride = pointer(B), pointer(room), B.shape[1]
    last = (span - 1) // _LANES * _LANES
    if transposed:
        for j in range(last + _LANES):
            source = (left + (j if j < last else j + span - last - _LANES)) * stride + top
            for k in range(size):
                packed[k * _STRIP + j] = b[source + k]
        return
    for k in range(size):
        source = (top + k) * stride + left
        for j in range(0, last, _LANES):
            _copy_vector(packed, k * _STRIP + j, b, source + j)
        _copy_vector(packed, k * _STRIP + last, b, source + span - _LANES)


@_jit
def multiply(A: Array, transpose_a: bool, B: Array, transpose_b: bool, out: Array) -> None:
    """out = A @ B, with either factor transposed. All three are C-contiguous."""
    n_rows, width = out.shape
    depth = A.shape[0] if transpose_a else A.shape[1]
    room, all_flags = aligned(_BLOCK * _STRIP), np.empty(n_rows, np.int64)
    a, cells, packed, flags = pointer(A), pointer(out), pointer(room), pointer(all_flags)
    n_strips, n_blocks = -(-width // _STRIP), -(-depth // _BLOCK)
    n_vectors = -(-width // _LANES)
    for block in range(n_blocks):
        top = block * depth // n_blocks
        size = (block + 1) * depth // n_blocks - top
        _flag_terms(A, transpose_a, top, size, all_flags)
        for strip in range(n_strips):
            left = strip * n_vectors // n_strips * _LANES
            span = min(width, (strip + 1) * n_vectors // n_strips * _LANES) - left
            _pack(B, transpose_b, top, size, left, span, room)
            for i in range(n_rows):
                first, step = (top * n_rows + i, n_rows) if transpose_a else (i * depth + top, 1)
                at = i * width + left
                _add_rows(cells, at, span, a, first, step, packed, flags[i], block == 0)
    room[0] = all_flags[0]  # pointers alone do not keep the buffers alive


@cache
def is_exact(n_rows: int, depth: int, width: int, transpose_a: bool, transpose_b: bool) -> bool:
    """Whether `multiply` suits this processor and shape, and gives NumPy's result."""
    if not _FEATURES.get("fma") or width < NARROWEST:
        return False
    random = np.random.default_rng(0)
    for _ in range(3):
        A = random.normal(size=(depth, n_rows) if transpose_a else (n_rows, depth))
        B = random.normal(size=(width, depth) if transpose_b else (depth, width))
        ours = np.full((n_rows, width), np.nan)
        multiply(A, transpose_a, B, transpose_b, ours)
        if not np.array_equal(ours, (A.T if transpose_a else A) @ (B.T if transpose_b else B)):
            return False
    return True
