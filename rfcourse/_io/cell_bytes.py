"The bytes behind an Arrow array of text. NumPy tests them far faster than a pattern can."

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_LARGE = pa.large_string()


def concatenated(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    "The cells in one piece. Arrow's usual type for text holds only 2 GB."
    if isinstance(cells, pa.Array):
        return cells
    if cells.num_chunks == 1:
        return cells.chunk(0)
    is_small = cells.get_total_buffer_size() < 2**31
    return (cells if is_small else cells.cast(pa.large_string())).combine_chunks()


def split(cells: pa.Array, is_first: NDArray[np.bool_]) -> tuple[pa.Array, pa.Array]:
    "The marked cells, and the others. Usually none is marked, and then nothing is copied."
    if not is_first.any():
        return cells[:0], cells
    return cells.filter(is_first), cells.filter(~is_first)


def with_nulls(cells: pa.Array, is_valid: NDArray[np.bool_]) -> pa.Array:
    "The cells, with null where the mask is false. Their text is not copied."
    _, offsets, data = (large := cells.cast(_LARGE)).buffers()
    bits = pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    buffers = [bits, offsets[8 * large.offset :], data]
    return pa.Array.from_buffers(_LARGE, len(cells), buffers)


def writable(numbers: pa.Array) -> NDArray:
    "New numbers from Arrow, without the copy that the read-only result of `to_numpy` would need."
    return np.frombuffer(numbers.buffers()[1], numbers.type.to_pandas_dtype(), len(numbers))


def new_mask(size: int) -> NDArray[np.bool_]:
    "Memory from Arrow, which keeps what is freed. NumPy would ask the system for new pages."
    return np.frombuffer(pa.allocate_buffer(size), bool)


class CellBytes:
    "The UTF-8 `data` of all the cells end to end, and where in it each `starts` and `stops`."

    def __init__(self, cells: pa.Array) -> None:
        _, offsets, data = cells.buffers()
        dtype = np.int64 if cells.type == _LARGE else np.int32
        all_bounds: NDArray[np.integer] = np.frombuffer(offsets, dtype)
        bounds = all_bounds[cells.offset : cells.offset + len(cells) + 1]
        self.starts, self.stops = bounds[:-1], bounds[1:]
        # Signed, so that a byte of a character outside ASCII is negative.
        self._buffer = np.frombuffer(data or b"\0", np.int8)
        self.data = self._buffer[bounds[0] : bounds[-1]]

    def at(self, places: NDArray[np.integer]) -> NDArray[np.int8]:
        "The byte at one place in each cell, or 0 where the cell ends before it."
        return self._buffer.take(places, mode="clip") * (places < self.stops)

    def last(self) -> NDArray[np.int8]:
        "The last byte of each cell, or 0 for an empty one."
        return self._buffer.take(self.stops - 1, mode="clip") * (self.starts < self.stops)

    def rows_with(self, places: NDArray[np.integer]) -> NDArray[np.int64]:
        "The position of the cell that holds each of these places in `data`."
        return self.stops.searchsorted(self.starts[0] + places.astype(self.stops.dtype), "right")

    def are_digits(self) -> bool:
        "Whether each cell has digits, and nothing else."
        return self.data.tobytes().isdigit() and bool((self.starts < self.stops).all())


def rows_ending_in(cells: pa.Array | pa.ChunkedArray, characters: bytes) -> NDArray[np.int64]:
    "The positions of the cells that end in one of these ASCII characters. An empty one ends in 0."
    text = CellBytes(concatenated(cells))
    everything = text.data.tobytes() + b"\0" * bool((text.starts == text.stops).any())
    if not (found := [each for each in characters if each in everything]):
        return np.arange(0)
    last = text.last()
    return np.flatnonzero(np.logical_or.reduce([last == each for each in found]))
