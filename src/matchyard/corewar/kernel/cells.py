# cython part
"""A cell of the core is one 64-bit number, so that it fits a register and is copied or compared at once.

    bits  63..40    39..16    15..9    8..6       5..3     2..0
          B field   A field   opcode   modifier   A mode   B mode
                              <------------- the form ---------->

All arithmetic on addresses and fields is modulo the size of the core.
"""

import cython
from cython import bint, size_t, uint, ulonglong

# The opcodes, modifiers and modes, in the order of redcode.py.
MOV = cython.declare(cython.const[uint], 0)
ADD = cython.declare(cython.const[uint], 1)
SUB = cython.declare(cython.const[uint], 2)
MUL = cython.declare(cython.const[uint], 3)
DIV = cython.declare(cython.const[uint], 4)
MOD = cython.declare(cython.const[uint], 5)
JMZ = cython.declare(cython.const[uint], 6)
JMN = cython.declare(cython.const[uint], 7)
DJN = cython.declare(cython.const[uint], 8)
CMP = cython.declare(cython.const[uint], 9)
SLT = cython.declare(cython.const[uint], 10)
SPL = cython.declare(cython.const[uint], 11)
DAT = cython.declare(cython.const[uint], 12)
JMP = cython.declare(cython.const[uint], 13)
SEQ = cython.declare(cython.const[uint], 14)
SNE = cython.declare(cython.const[uint], 15)
NOP = cython.declare(cython.const[uint], 16)
LDP = cython.declare(cython.const[uint], 17)
STP = cython.declare(cython.const[uint], 18)

A = cython.declare(cython.const[uint], 0)
B = cython.declare(cython.const[uint], 1)
AB = cython.declare(cython.const[uint], 2)
BA = cython.declare(cython.const[uint], 3)
F = cython.declare(cython.const[uint], 4)
X = cython.declare(cython.const[uint], 5)
WHOLE = cython.declare(cython.const[uint], 6)  # .I

IMMEDIATE = cython.declare(cython.const[uint], 0)
DIRECT = cython.declare(cython.const[uint], 1)
INDIRECT_B = cython.declare(cython.const[uint], 2)
DECREMENT_B = cython.declare(cython.const[uint], 3)
INCREMENT_B = cython.declare(cython.const[uint], 4)
INDIRECT_A = cython.declare(cython.const[uint], 5)
DECREMENT_A = cython.declare(cython.const[uint], 6)
INCREMENT_A = cython.declare(cython.const[uint], 7)

# A field is named by its lowest bit.
A_FIELD = cython.declare(cython.const[uint], 16)
B_FIELD = cython.declare(cython.const[uint], 40)
FIELD_MASK = cython.declare(cython.const[ulonglong], 0xFFFFFF)

EMPTY = cython.declare(cython.const[ulonglong], 12 << 9 | 4 << 6 | 1 << 3 | 1)  # DAT.F $0, $0
GUARD = cython.declare(cython.const[ulonglong], 19 << 9)  # the form after those of the last opcode


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def form_of(cell: ulonglong) -> size_t:
    return cell & 0xFFFF


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def field_of(cell: ulonglong, field: uint) -> size_t:
    return cell >> field & FIELD_MASK


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def with_field(cell: ulonglong, field: uint, number: ulonglong) -> ulonglong:
    return cell & ~(FIELD_MASK << field) | (number & FIELD_MASK) << field


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_instruction(cell: ulonglong, size: size_t) -> bint:
    known: bint = form_of(cell) < GUARD and cell >> 6 & 7 <= WHOLE
    return known and field_of(cell, A_FIELD) < size and field_of(cell, B_FIELD) < size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def add(x: size_t, y: size_t, size: size_t) -> size_t:
    """`x` should be the one that is known sooner, as part of the work needs only that."""
    below: cython.Py_ssize_t = x - size
    over: cython.Py_ssize_t = below + cython.cast(cython.Py_ssize_t, y)
    return over if over >= 0 else x + y


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def subtract(x: size_t, y: size_t, size: size_t) -> size_t:
    return x - y + size if x < y else x - y


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def after(x: size_t, size: size_t) -> size_t:
    return 0 if x + 1 == size else x + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def before(x: size_t, size: size_t) -> size_t:
    return (x if x else size) - 1
