"""Works out which element of which array a dynamic row of a constant buffer is.

FXC gives an operand the row that it would read if every index were 0, and a register that holds the
sum of each index times its array's stride. The sum is taken apart here. Whichever way that is done,
the parts add up to the same row modulo 2^32, so wrong names or types cannot change what is read.
"""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import (
    CONSTANT_ALIGNMENT,
    MOST_NESTING,
    DataType,
    Member,
    Numeric,
    Struct,
    hlsl_size,
    member_at,
    rows_of,
    split_array,
)
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.lanes import Lane, bits_of, component_of, is_constant, width_of
from dxbc2wgsl.ir.nodes import Arena
from dxbc2wgsl.ir.simplify import ONES, SIGN

_MOST_ADDENDS: Final = 8
_MOST_INDICES: Final = 4


class Term:
    """`((lane & mask) >> shift) * factor`."""

    def __init__(self, lane: Lane, factor: int, mask: int = ONES, shift: int = 0) -> None:
        self.lane = lane
        self.factor = factor
        self.mask = mask
        self.shift = shift


class Subscript:
    """The index of an array or of a matrix's columns: the terms over the stride, and a constant."""

    def __init__(
        self, variable: Member, is_column: bool, stride: int, count: int, rows: int
    ) -> None:
        """`rows` is how many rows the buffer has from the start of the array on."""
        self.variable = variable
        self.is_column = is_column
        self.stride = stride  # in rows
        self.length = min(count, rows // stride)  # the elements that lie wholly within the buffer
        self.is_whole = self.length == count
        self.terms: list[Term] = []
        self.constant = 0


class Path:
    """The way to a row: the subscripts that are dynamic, and the element that the last picks."""

    def __init__(self, subscripts: list[Subscript], type: DataType, start: int, row: int) -> None:
        self.subscripts = subscripts
        self.type = type
        self.is_vector = subscripts[-1].stride == 1 and isinstance(type, Numeric)
        self.start = start  # the element's first row, if every dynamic index is 0
        self.row = row  # within the element


def is_regular(variables: list[Member], depth: int = 0) -> bool:
    """Whether the variables are packed as in HLSL: in order, disjoint, and arrays on new rows."""
    end = 0
    for variable in variables:
        element, count = split_array(variable.type)
        size = hlsl_size(variable.type, CONSTANT_ALIGNMENT)
        if isinstance(element, Struct):
            if depth == MOST_NESTING or not is_regular(element.members, depth + 1):
                return False
            is_aligned = not (size and variable.offset % 16)
        else:
            assert isinstance(element, Numeric)
            is_aligned = not (variable.offset % 16 and (count > 1 or element.vectors > 1))
        if variable.offset < end or variable.offset % 4 or not is_aligned:
            return False
        end = variable.offset + size
    return True


def path_of_register(
    ir: Arena, variables: list[Member], length: int, row: int, sum: Lane
) -> Path | None:
    """Returns the path to `cb[sum + row]`, in a buffer of `length` rows with regular variables."""
    terms: list[Term] = []
    constant = _expand(ir, sum, terms)
    path = find_path(variables, length, row, terms, constant)
    if path is None or path.subscripts[0].stride == 1:  # the register is the index as it stands
        return find_path(variables, length, row, [Term(sum, 1)], 0)
    return path


def find_path(
    variables: list[Member], length: int, row: int, terms: list[Term], constant: int
) -> Path | None:
    """Returns the path to a row, or None if the terms do not fit the arrays that contain it.

    Each array, from the outermost in, takes the terms that are multiples of its stride.
    """
    subscripts: list[Subscript] = []
    start = 0
    while terms and (variable := member_at(variables, 16 * row)) is not None:
        row -= variable.offset // 16
        start += variable.offset // 16
        element, count = split_array(variable.type)
        vectors = element.vectors if isinstance(element, Numeric) else 0
        if row >= rows_of(variable.type) or (
            isinstance(element, Numeric) and not (0 < element.words <= 4 and 0 < vectors <= 4)
        ):
            return None
        for is_column in (False, True):
            stride, count = (1, vectors) if is_column else (rows_of(element), count)
            if count < 2 or not stride:
                continue
            subscript = Subscript(variable, is_column, stride, count, length - start)
            subscript.terms = [term for term in terms if term.factor % stride == 0]
            if not subscript.terms:
                start += row - row % stride
                row %= stride
                continue
            terms = [term for term in terms if term.factor % stride]
            if not terms or constant % stride == 0:
                row, constant = row + constant, 0
            subscript.constant, row = row // stride, row % stride
            subscripts.append(subscript)
            is_cut = subscript.length < (count if is_column else 2)
            if is_cut or len(subscripts) > _MOST_INDICES:
                return None
            if not terms:
                return Path(subscripts, element, start, row)
        variables = element.members if isinstance(element, Struct) else []
    return None


def _expand(ir: Arena, sum: Lane, terms: list[Term]) -> int:
    """Appends the terms of a sum, and returns its constant. Products are not multiplied out."""
    constant = 0
    pending = [(sum, 1)]
    for _ in range(_MOST_ADDENDS):
        if not pending:
            break
        lane, sign = pending.pop()
        op = ir.op(lane)
        if op is ops.CONSTANT:
            constant += sign * _signed(_bits(lane))
            continue
        term = None
        if op is ops.IADD or op is ops.ISUB:
            pending.append((_source(ir, lane, 1), sign if op is ops.IADD else -sign))
            pending.append((_source(ir, lane, 0), sign))
            continue
        if op is ops.IMUL or op is ops.IMAD or op is ops.IMSUB:
            term = _product(_source(ir, lane, 0), _source(ir, lane, 1))
            if term is not None and op is not ops.IMUL:
                pending.append((_source(ir, lane, 2), sign if op is ops.IMAD else -sign))
        elif op is ops.ISHL and is_constant(_source(ir, lane, 1)):
            term = Term(_source(ir, lane, 0), 1 << (_bits(_source(ir, lane, 1)) & 31))
        elif op is ops.INSERT or op is ops.BFI:
            term = _inserted(ir, lane)
            constant += 0 if term is None else sign * _bits(_source(ir, lane, 3))
        elif op is ops.AND and (mask := _bits(_source(ir, lane, 0)) | _bits(_source(ir, lane, 1))):
            lowest = mask & -mask  # as in `(i >> 2) << 2`
            term = Term(lane, lowest, ONES, lowest.bit_length() - 1)
        term = term or Term(lane, 1)
        term.factor *= sign
        terms.append(term)
    terms += [Term(lane, sign) for lane, sign in pending]
    return constant


def _product(left: Lane, right: Lane) -> Term | None:
    if _bits(right):  # `_bits` gives 0 for a lane that is not a constant
        return Term(left, _signed(_bits(right)))
    return Term(right, _signed(_bits(left))) if _bits(left) else None


def _inserted(ir: Arena, lane: Lane) -> Term | None:
    """Reads a bit-field insert as `(i & mask) << offset`, if its base is a constant below that."""
    width, offset, base = _source(ir, lane, 0), _source(ir, lane, 1), _source(ir, lane, 3)
    factor = 1 << (_bits(offset) & 31)
    if not (
        is_constant(width) and is_constant(offset) and is_constant(base) and _bits(base) < factor
    ):
        return None
    size = 1 << (_bits(width) & 31)
    return Term(_source(ir, lane, 2), factor, ONES if size * factor > ONES else size - 1)


def _source(ir: Arena, lane: Lane, at: i64) -> Lane:
    """Returns a lane's source, allowing for a fixed bit field's scalar width and offset."""
    source = ir.value(lane).sources[at]
    return ir.lane(source, min(component_of(lane), width_of(source) - 1))


def _bits(lane: Lane) -> int:
    """Returns a constant's bits as an unbounded Python integer, since factors can pass 64 bits."""
    return bits_of(lane)


def _signed(bits: int) -> int:
    return bits - 2 * (bits & SIGN)
