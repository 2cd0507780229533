"""Declares a constant buffer as a struct or as an array of rows, and points its reads at that."""

from typing import Final

from mypy_extensions import i64

from dxbc2wgsl.datatypes import (
    CONSTANT_ALIGNMENT,
    F32,
    U32,
    Array,
    DataType,
    Member,
    Numeric,
    Struct,
    hlsl_size,
    rows_of,
    split_array,
    vector_of,
)
from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.memory import (
    MOST_ROWS,
    Column,
    ConstantBuffer,
    Element,
    access_of,
    element_access,
)
from dxbc2wgsl.ir.nodes import Arena, Reference, Value
from dxbc2wgsl.ir.types import type_for_uses
from dxbc2wgsl.layout.declared import DeclaredBuffer
from dxbc2wgsl.layout.matrices import guess_matrices
from dxbc2wgsl.layout.members import (
    Declarer,
    Reads,
    Scope,
    Span,
    capitalized,
    finish,
    reads_of,
    unread_words,
)
from dxbc2wgsl.layout.uniforms import Place, end_of
from dxbc2wgsl.layout.variables import Alias, BoundVariable, Layout
from dxbc2wgsl.webgpu.limits import STRUCT_MEMBERS

# A struct finds a row for an out-of-range index by a chain of tests. If the chain is longer than
# the first limit, or all reads together make more tests than the second, the buffer is declared as
# rows.
_LONGEST_CHAIN: Final = 8
_MOST_TESTS: Final = 48
_NEARBY: Final = 64
_LONG: Final = 32  # an alias whose path is this long takes only the last part as its name


def lay_out_constant_buffer(layout: Layout, declared: DeclaredBuffer, reads: list[Value]) -> None:
    """Declares and binds the buffer, if it is read.

    `reads` are its reads with a dynamic index. Either all of them are loads of rows, or none is.
    """
    buffer = declared.buffer
    words = _fixed_words(layout.module.ir, buffer)
    if not words.all_types and not reads:
        return
    wanted = words.all_types
    loads = reads if reads and reads[0].op is ops.LOAD else []
    for load in loads:
        wanted |= load.wanted
    beyond = next((read for read in reads if _may_pass_end(layout, buffer, read)), None)
    if beyond is not None and not buffer.is_sized_by_caller:
        _warn_of_size(layout, declared, beyond)
    members: list[Member] = []
    scope = None if loads else _struct_scope(layout, declared, words, wanted)
    if scope is not None:
        members = _choose_members(layout, declared, scope, reads)
    if scope is not None and (reads or len(members) < STRUCT_MEMBERS):
        size = 16 * max(declared.least_rows, (end_of(members[-1]) + 3) // 4)
        type = _as_struct(layout, declared, scope, members, reads)
        if declared.is_flat:
            for read in reads:
                wanted |= read.wanted if access_of(read).count else 0
            declared.stray_type = declared.fields[0].type = F32 if wanted == F32 else U32
            type = Array(vector_of(declared.stray_type, 4), size // 16)
    else:
        layout.name_resource(declared)
        size = 16 * buffer.length
        held = U32 if wanted & F32 and wanted != F32 else type_for_uses(wanted)
        type = _as_rows(layout, declared, loads, held)
    layout.bind_buffer(declared, "constant-buffer", declared.name, type, "uniform", size)


def _fixed_words(ir: Arena, buffer: ConstantBuffer) -> Reads:
    """Returns the words that are read with a constant index."""
    words = Reads(4 * len(buffer.rows))
    for number in range(buffer.fixed_length):
        if lanes := buffer.row(number):
            row = ir.value(lanes)
            for component in range(4):
                if wanted := row.wanted_at(component):
                    words.add(4 * number + component, wanted)
    return words


def _scope(buffer: ConstantBuffer, words: Reads) -> Scope:
    return Scope(buffer.sorted_variables(), words, buffer.length)


def _struct_scope(
    layout: Layout, declared: DeclaredBuffer, words: Reads, wanted: int
) -> Scope | None:
    """Returns the scope from which to declare a struct, or None if an array of rows will do.

    It will if the buffer holds only floats, and has no names and no matrices.
    """
    buffer = declared.buffer
    if buffer.variables is not None:
        return _scope(buffer, words)
    matrices = guess_matrices(layout.module, buffer)
    if wanted == F32:
        declared.least_rows = buffer.length  # a matrix does not change the binding's size
    return Scope(matrices, words, buffer.length) if matrices or wanted != F32 else None


def _may_pass_end(layout: Layout, buffer: ConstantBuffer, read: Value) -> bool:
    access = access_of(read)
    is_inside = isinstance(access, Element) and (
        access.limit or access.reach.stop <= buffer.length or not layout.module.has_guards
    )
    return access.checks_element and not is_inside


def _warn_of_size(layout: Layout, declared: DeclaredBuffer, read: Value) -> None:
    buffer = declared.buffer
    if buffer.is_open:
        declared.is_overrun = buffer.length < MOST_ROWS
    else:
        layout.diagnostics.warn(
            "constant-buffer-size-assumed",
            f"{buffer.label} is indexed dynamically, and reads 0 past the {16 * buffer.length} "
            "bytes it declares, though the shader may read further",
            read.origin,
            buffer.setting("constant_buffer_sizes", 16 * buffer.length),
        )


def _element_of(layout: Layout, read: Value) -> Element:
    return element_access(layout.module.ir.value(read.sources[0]) if read.op is ops.PART else read)


def _first_word(layout: Layout, read: Value) -> int:
    """Returns the word of the buffer at which the read starts if every index is 0."""
    word: int = access_of(read).word
    return word + _element_of(layout, read).word if read.op is ops.PART else word


def _choose_members(
    layout: Layout, declared: DeclaredBuffer, scope: Scope, reads: list[Value]
) -> list[Member]:
    words = scope.reads.by_word() if reads else {}
    stray_mask, stray_types, stray_reads = 0, 0, 0
    first_stray, stray_end = declared.buffer.length, 0
    for read in reads:
        first, count, element = (
            _first_word(layout, read),
            access_of(read).count,
            _element_of(layout, read),
        )
        for index in range(element.limit or 1):  # a chain of masks reads all of these elements
            start = first + 4 * index * element.levels[0].stride
            for word in range(start, start + count):
                words[word] = words.get(word, 0) | read.wanted
        if count and element.strays():
            stray_mask |= (1 << count) - 1 << first % 4
            stray_types |= read.wanted
            stray_reads += 1
            first_stray = min(first_stray, element.reach.start)
            stray_end = max(stray_end, min(element.reach.stop, declared.least_rows))
    if stray_mask:
        declared.stray_rows = range(first_stray, stray_end)
        declared.stray_type = F32 if stray_types == F32 else U32
        declared.stray_reads = stray_reads
        declared.is_flat = _is_chain_costly(scope.variables, declared.stray_rows, stray_reads)
        if declared.is_flat:
            stray_mask = 0
        else:
            scope.stray_rows = declared.stray_rows
            words = unread_words(scope.variables, declared.stray_rows) | words
    if reads:
        scope.reads = reads_of(words)
        scope.words = scope.reads.words
    # The binding ends with the last vector or array that is read, even in the middle of a struct.
    scope.length = max(declared.least_rows, (scope.span_at(scope.words[-1]).end() + 3) // 4)
    return Declarer(layout, declared, stray_mask).members(scope)


def _is_chain_costly(variables: list[Member], rows: range, reads: int) -> bool:
    """Whether finding one of these rows in a struct would take too many tests.

    A driver copies the chain of tests into every read.
    """
    tests, end = 0, rows.start
    for variable in variables:
        first, size = variable.offset // 16, hlsl_size(variable.type, CONSTANT_ALIGNMENT)
        last = (variable.offset + size + 15) // 16
        if last > end and first < rows.stop:
            element = split_array(variable.type)[0]
            tests += rows_of(element) if isinstance(element, Struct) else 1
            tests += first > end  # for the gap before it
            end = last
    tests += end < rows.stop
    return tests > _LONGEST_CHAIN or tests * reads > _MOST_TESTS


def _as_struct(
    layout: Layout,
    declared: DeclaredBuffer,
    scope: Scope,
    members: list[Member],
    reads: list[Value],
) -> DataType:
    buffer = declared.buffer
    if buffer.name:
        stem = buffer.name.lstrip("$")
        declared.name = layout.names.claim(stem[:1].lower() + stem[1:])
    else:
        stem = layout.name_resource(declared)
    name = "" if declared.is_flat else layout.names.claim(capitalized(stem))
    struct = declared.type = Struct(name, finish(members, 0))
    if not declared.is_flat:
        layout.structs.append(struct)
    for number in buffer.rows:
        row, end = layout.module.ir.value(buffer.row(number)), 0
        for component in range(4):
            if component >= end and row.wanted_at(component):
                end = _point_at_member(layout, declared, struct, scope, 4 * number + component)
    for read in reads:
        element, first = _element_of(layout, read), _first_word(layout, read)
        type: i64 = U32
        if access_of(read).count:
            declared.words_read(element).update(range(first, first + access_of(read).count))
            held = Place("", struct, first).to_vector().type
            type = F32 if read.wanted == F32 else U32 if held == F32 else held
        layout.choose_type(read, type)
    return struct


def _point_at_member(
    layout: Layout, declared: DeclaredBuffer, struct: Struct, scope: Scope, word: int
) -> int:
    """Points the reads of the vector that holds the word at its member.

    Returns the component that follows the vector in its row.
    """
    place = Place(declared.name, struct, word)
    vector = place.to_vector()
    is_split = vector.words == 1 and place.path.endswith("_x")
    if is_split and (width := _rejoin(layout, declared, struct, scope, word)):
        return word % 4 + width
    if declared.is_flat:
        _name_place(layout, declared, place, vector, word)
    target: Reference
    if place.matrix is None:
        target = Reference(place.path)
    else:
        target = Column(place.path, place.matrix_path, place.matrix, place.column)
    value = layout.module.reference(target, vector.type, vector.words)
    _point_lanes(layout, declared.buffer, word - place.word, value)
    return word % 4 - place.word + vector.words


def _name_place(
    layout: Layout, declared: DeclaredBuffer, place: Place, vector: Numeric, word: int
) -> None:
    """Changes the place's path to an alias of its vector or matrix, adding one if needed."""
    first = word - place.word - 4 * place.column
    nearby = layout.aliases[-_NEARBY:] if place.matrix else []  # a matrix is read in one go
    alias = next((each for each in nearby if each.buffer is declared and each.word == first), None)
    if alias is None:
        path = place.path if place.matrix is None else place.matrix_path
        wish = path.removeprefix(declared.name + ".").replace("].", ".")
        name = layout.names.claim(wish if len(wish) < _LONG else wish.rpartition(".")[2])
        alias = Alias(name, declared, first, vector.words, vector.type)
        alias.matrix = place.matrix
        layout.aliases.append(alias)
    place.matrix_path = alias.name
    place.path = alias.name if place.matrix is None else f"{alias.name}[{place.column}]"


def _rejoin(
    layout: Layout, declared: DeclaredBuffer, struct: Struct, scope: Scope, word: int
) -> int:
    """Adds an alias for a vector that had to be declared as scalars, if all of it is read.

    Returns the vector's width, or 0 if it added none.
    """
    span = scope.span_at(word)
    row = layout.module.ir.value(declared.buffer.row(word // 4))
    if (
        span.word != word
        or span.rows > 1
        or span.width == 1
        or not all(row.wanted_at(at) for at in range(word % 4, min(word % 4 + span.width, 4)))
    ):
        return 0
    types = {Place("", struct, word + at).to_vector().type for at in range(span.width)}
    if len(types) > 1:
        return 0
    span.type = types.pop()
    _add_alias(layout, declared, span, span.type)
    return span.width


def _point_lanes(layout: Layout, buffer: ConstantBuffer, word: i64, value: Value) -> None:
    first = layout.module.ir.lane(buffer.row(word >> 2), word & 3)
    layout.variables.add_part(first, value.lanes)


def redeclare_as_rows(layout: Layout, declared: DeclaredBuffer, bound: BoundVariable) -> None:
    """Makes every fixed read go through an alias, so that nothing else names the buffer."""
    buffer = declared.buffer
    if isinstance(bound.type, Struct):
        layout.structs.remove(bound.type)
        declared.type, declared.fields[0].type = None, U32
        layout.aliases = [alias for alias in layout.aliases if alias.buffer is not declared]
    type = declared.fields[0].type
    bound.type = Array(vector_of(type, 4), buffer.length)
    if all(alias.buffer is not declared for alias in layout.aliases):
        for span in _scope(buffer, _fixed_words(layout.module.ir, buffer)).vectors():
            _add_alias(layout, declared, span, type)


def _as_rows(layout: Layout, declared: DeclaredBuffer, loads: list[Value], type: int) -> DataType:
    buffer = declared.buffer
    declared.fields[0].type = type
    for load in loads:
        layout.choose_type(load, F32 if load.wanted == F32 else type)
    if buffer.variables is None and type == F32:
        for number in buffer.rows:
            value = layout.module.reference(Reference(f"{declared.name}[{number}]"), type, 4)
            _point_lanes(layout, buffer, 4 * number, value)
    else:
        for span in _scope(buffer, _fixed_words(layout.module.ir, buffer)).vectors():
            _add_alias(layout, declared, span, type)
    return Array(vector_of(type, 4), buffer.length)


def _add_alias(layout: Layout, declared: DeclaredBuffer, span: Span, held: int) -> None:
    buffer = declared.buffer
    type = F32 if held == F32 else span.type
    is_named = buffer.variables is not None
    name = layout.names.claim(span.name if is_named else f"{declared.name}_{span.name}")
    layout.aliases.append(Alias(name, declared, span.word, span.width, type))
    _point_lanes(
        layout, buffer, span.word, layout.module.reference(Reference(name), type, span.width)
    )
