# cython part
"""Memory for big tables."""

import mmap
from contextlib import suppress

import cython
from cython.cimports.cpython.buffer import Py_buffer, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer


@cython.final
@cython.cclass
class Pages:
    """Zero bytes that take RAM only as they are touched. `start` is valid while this object lives."""

    start: cython.p_void
    mapping: object

    def __init__(self, size: cython.size_t) -> None:
        try:
            mapping = mmap.mmap(-1, size or 1, flags=mmap.MAP_PRIVATE)
        except OSError as error:
            raise MemoryError from error
        # With small pages, nearly every probe of a hash table misses the TLB. Not every system has huge ones.
        with suppress(AttributeError, OSError):
            mapping.madvise(mmap.MADV_HUGEPAGE)
        view = cython.declare(Py_buffer)
        PyObject_GetBuffer(mapping, cython.address(view), PyBUF_WRITABLE)
        self.mapping, self.start = mapping, view.buf
        PyBuffer_Release(cython.address(view))
