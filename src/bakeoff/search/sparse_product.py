"""A matrix product that skips the zeros which ReLU leaves, about half of all terms.

Each cell is one chain of fused multiply-adds in index order. OpenBLAS computes most shapes the
same way, and adding zero changes nothing, so the results are equal bit for bit. `is_exact` checks
that for each shape on this machine; where it does not hold, BLAS is used.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from bakeoff.search.intrinsics import pointer

_LANES, _VECTORS = 4, 13  # a strip of the result fills 13 of AVX2's 16 registers
_STRIP = _LANES * _VECTORS
_BLOCK = 52  # rows of a packed strip: they fit the first-level cache, and one word of flags
_NARROWEST = 28  # below this, too few chains are in flight to beat BLAS
Array = np.ndarray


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
        vector, integer = ir.VectorType(ir.DoubleType(), _LANES), ir.IntType(64)
        fma = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), "llvm.fma.v4f64"
        )

        def address(base: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(base, [offset]), vector.as_pointer())

        done = builder.append_basic_block()
        switch = builder.switch(
            builder.sdiv(builder.add(width, integer(_LANES - 1)), integer(_LANES)), done
        )
        for count in range(_NARROWEST // _LANES, _VECTORS + 1):
            switch.add_case(integer(count), start := builder.append_basic_block())
            test, body, end = (builder.append_basic_block() for _ in range(3))
            builder.position_at_end(start)
            offsets = [
                *(integer(_LANES * v) for v in range(count - 1)),
                builder.sub(width, integer(_LANES)),
            ]
            cells = [address(out, builder.add(at, offset)) for offset in offsets]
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
                term = builder.load(address(row, integer(_LANES * v)), align=8)
                builder.store(builder.call(fma, [factor, term, builder.load(total)]), total)
            builder.branch(test)
            builder.position_at_end(end)
            for total, cell in zip(sums, cells, strict=True):
                builder.store(builder.load(total), cell, align=8)
            builder.branch(done)
        builder.position_at_end(done)

    whole = types.int64
    return types.void(out, whole, whole, a, whole, whole, packed, whole, types.boolean), generate


@njit(cache=True, nogil=True, error_model="numpy")
def multiply(A: Array, transpose_a: bool, B: Array, transpose_b: bool, out: Array) -> None:
    """out = A @ B, with either factor transposed. All three are C-contiguous."""
    n_rows, width = out.shape
    depth = A.shape[0] if transpose_a else A.shape[1]
    a, b = pointer(A), pointer(B)
    room = np.empty(_BLOCK * _STRIP + 8)
    aligned = room[(-room.ctypes.data % 64) // 8 :]
    all_flags = np.empty(n_rows, np.int64)
    packed, flags = pointer(aligned), pointer(all_flags)
    n_strips, n_blocks = -(-width // _STRIP), -(-depth // _BLOCK)
    n_vectors = -(-width // _LANES)
    for block in range(n_blocks):
        top = block * depth // n_blocks
        size = (block + 1) * depth // n_blocks - top
        if transpose_a:
            all_flags[:] = 0
            for k in range(size):
                for i in range(n_rows):
                    flags[i] |= np.int64(a[(top + k) * n_rows + i] != 0.0) << k
        else:
            for i in range(n_rows):
                word = 0
                for k in range(size):
                    word |= int(a[i * depth + top + k] != 0.0) << k
                flags[i] = word
        for strip in range(n_strips):
            left = strip * n_vectors // n_strips * _LANES
            span = min(width, (strip + 1) * n_vectors // n_strips * _LANES) - left
            last = (span - 1) // _LANES * _LANES
            down, across = (1, depth) if transpose_b else (width, 1)
            for k in range(size):
                source = (top + k) * down + left * across
                for j in range(last):
                    packed[k * _STRIP + j] = b[source + j * across]
                for j in range(_LANES):
                    packed[k * _STRIP + last + j] = b[source + (span - _LANES + j) * across]
            for i in range(n_rows):
                first, step = (top * n_rows + i, n_rows) if transpose_a else (i * depth + top, 1)
                _add_rows(
                    pointer(out),
                    i * width + left,
                    span,
                    a,
                    first,
                    step,
                    packed,
                    flags[i],
                    block == 0,
                )
    aligned[0] = all_flags[0]  # pointers alone do not keep the buffers alive


@cache
def is_exact(n_rows: int, depth: int, width: int, transpose_a: bool, transpose_b: bool) -> bool:
    """Whether `multiply` suits this processor and shape, and gives NumPy's result."""
    features = binding.get_host_cpu_features()
    if not features.get("fma") or features.get("avx512f") or width < _NARROWEST:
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
