"""Chooses the members that hold the words of a constant buffer that are read, at their offsets.

Each variable is tried whole, then row by row, then word by word, until WGSL can declare it there.
The reflection chunk only suggests names and shapes. A wrong one cannot move a word.
"""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from dxbc2wgsl.datatypes import (
    CONSTANT_ALIGNMENT,
    F32,
    MOST_NESTING,
    U32,
    Array,
    DataType,
    Matrix,
    Member,
    Numeric,
    Struct,
    constant_at,
    hlsl_size,
    member_at,
    rows_of,
    split_array,
    vector_of,
    wgsl_alignment,
)
from dxbc2wgsl.ir.types import NOTHING, type_for_uses
from dxbc2wgsl.layout.declared import NO_ROWS, DeclaredBuffer
from dxbc2wgsl.layout.elements import padding, share_struct
from dxbc2wgsl.layout.names import Names
from dxbc2wgsl.layout.uniforms import alignment_of, end_of
from dxbc2wgsl.layout.variables import Layout

_MOST_UNREAD: Final = 12  # a struct with more members declares only those that are read


@mypyc_attr(acyclic=True, free_list_len=1)
class Span:
    """`rows` vectors of `width` words, each in a row of its own if there are several."""

    def __init__(self, name: str, word: int, width: int, rows: int, type: int) -> None:
        self.name = name
        self.word = word
        self.width = width
        self.rows = rows
        self.type = type
        self.matrix_rows = 0  # in each matrix, if the rows form matrices

    def end(self) -> int:
        return self.word + (4 * self.rows if self.rows > 1 else self.width)

    def member(self, is_indexed: bool = False) -> Member:
        """Returns the member that declares the span.

        If `is_indexed`, rows that form matrices keep that shape even when they do not hold floats.
        """
        width = 4 if self.rows > 1 and self.width < 3 else self.width  # a stride of 16 bytes
        type: DataType = vector_of(self.type, width)
        count = self.rows
        if self.matrix_rows and (self.type == F32 or is_indexed):
            count //= self.matrix_rows
            type = Array(type, self.matrix_rows)
            type = Matrix("float", width, self.matrix_rows) if self.type == F32 else type
        return Member(self.name, type if count == 1 else Array(type, count), 4 * self.word)


@mypyc_attr(acyclic=True)
class Reads:
    """The words that are read, in order, and the types that each is read as."""

    def __init__(self, capacity: i64) -> None:
        self.words = vec[i64](capacity=capacity)
        self.types = vec[i64](capacity=capacity)
        self.all_types: i64 = 0

    def add(self, word: i64, types: i64) -> None:
        self.words, self.types = append(self.words, word), append(self.types, types)
        self.all_types |= types

    def by_word(self) -> dict[int, int]:
        return {self.words[at]: self.types[at] for at in range(len(self.words))}


def reads_of(by_word: dict[int, int]) -> Reads:
    reads = Reads(len(by_word))
    for word in sorted(by_word):
        reads.add(word, by_word[word])
    return reads


@mypyc_attr(acyclic=True)
class Scope:
    """The variables of a buffer or a struct, and the types that each word is read as."""

    def __init__(self, variables: list[Member], reads: Reads, length: int) -> None:
        self.variables = variables  # sorted by offset
        self.reads = reads
        self.words = reads.words
        self.length = length  # in rows: no member may go further
        self.depth = 0
        self.stray_rows = NO_ROWS  # rows that an index can reach by leaving its array

    def span_at(self, word: int) -> Span:
        """The scalar, vector, matrix or array of those that holds the word, or else its row."""
        variable = constant_at(self.variables, 4 * word)
        if variable is not None:
            leaf, count = split_array(variable.type)
            assert isinstance(leaf, Numeric)
            first, width = variable.offset // 4, leaf.words
            # FXC declares no row past the last one that is read.
            rows = min(leaf.vectors * max(count, 1), self.length - first // 4)
            is_matrix = 1 < leaf.vectors <= 4
            if (
                is_matrix
                and rows > leaf.vectors
                and word < first + 4 * (rows - rows % leaf.vectors)
            ):
                rows -= rows % leaf.vectors
            span = Span(variable.name, first, width, rows, leaf.type)
            is_packed = rows > 0 and first % 4 + width <= 4 and (rows == 1 or first % 4 == 0)
            if is_packed and word < span.end() and (word - first) % 4 < width:
                if is_matrix and rows > 1 and (rows < leaf.vectors or rows % leaf.vectors == 0):
                    span.matrix_rows = min(rows, leaf.vectors)
                return span
        return Span(f"c{word // 4}", word & ~3, 4, 1, NOTHING)

    def settle(self, span: Span, at: i64) -> bool:
        """Sets the span's type from how the words from `self.words[at]` on are read.

        Returns False if they mix floats with other bits, or if one lies in the span's padding.
        """
        wanted: i64 = 0
        has_floats = False
        end: i64 = span.end()
        while at < len(self.words) and self.words[at] < end:
            word = self.words[at]
            if (word - span.word) & 3 >= span.width:
                return False
            types = self.reads.types[at]
            wanted |= types
            has_floats = has_floats or types == F32
            at += 1
        if has_floats and wanted != F32:
            return False
        span.type = type_for_uses(wanted, span.type)
        return True

    def vector_at(self, span: Span, at: int, end: int, must_align: bool) -> Span:
        """Returns the span's row that holds `self.words[at]`, or else that word alone."""
        word = self.words[at]
        if span.rows > 1:
            name = f"{span.name}_{(word - span.word) // 4}"
            span = Span(name, word & ~3, span.width, 1, span.type)
        is_placed = span.word >= end and not (must_align and span.word % wgsl_alignment(span.width))
        if not (is_placed and self.settle(span, at)):
            suffix = "_" + "xyzw"[word - span.word] if span.width > 1 else ""
            span = Span(span.name + suffix, word, 1, 1, span.type)
            self.settle(span, at)
        return span

    def vectors(self) -> list[Span]:
        """Returns a span for each scalar or vector that is read, ignoring WGSL's alignment."""
        spans: list[Span] = []
        end = 0
        for at in range(len(self.words)):
            if (word := self.words[at]) >= end:
                spans.append(self.vector_at(self.span_at(word), at, end, False))
                end = spans[-1].end()
        return spans


@mypyc_attr(acyclic=True)
class Declarer:
    def __init__(self, layout: Layout, declared: DeclaredBuffer, stray_mask: int) -> None:
        self._layout = layout
        self._declared = declared
        self._stray_mask = stray_mask  # the components read by indices that may leave their arrays

    def members(self, scope: Scope) -> list[Member]:
        """Returns the scope's members in order of offset. `finish` makes their names legal."""
        members: list[Member] = []
        end = 0
        rejected = -1  # an array that cannot be declared is not tried again for each of its rows
        for at in range(len(scope.words)):
            if (word := scope.words[at]) < end:
                continue
            variable = member_at(scope.variables, 4 * word)
            member = None
            if variable is not None and variable.offset >= 4 * end and not variable.offset % 16:
                member = self._whole(scope, variable, at)
            elif variable is not None and not variable.offset % 16:
                member = self._last_element(scope, variable, at, end)
            if member is None:
                span = scope.span_at(word)
                if span.rows > 1 and span.word >= end and span.word != rejected:
                    rejected = span.word
                    if scope.settle(span, at):
                        member = self._widened(scope, span).member()
                if member is None:
                    member = scope.vector_at(span, at, end, True).member()
            members.append(member)
            end = end_of(member)
        return self._with_strays(scope, members) if scope.stray_rows else members

    def _whole(self, scope: Scope, variable: Member, at: int) -> Member | None:
        """Returns one member for a struct, an array of structs or a dynamically indexed array."""
        element, count = split_array(variable.type)
        if isinstance(element, Struct):
            return self._structs(scope, variable, element, at)
        buffer = self._declared.buffer
        if variable not in buffer.indexed and variable not in buffer.indexed_matrices:
            return None
        span = scope.span_at(variable.offset // 4)
        if span.rows < 2 or scope.words[at] >= span.end():
            return None
        if not scope.settle(span, at):
            inside = [
                each for each in range(at, len(scope.words)) if scope.words[each] < span.end()
            ]
            if any(scope.words[each] % 4 >= span.width for each in inside):
                if count and variable not in buffer.indexed_matrices:
                    holder = Struct("struct", [Member("value", element, 0)])
                    if (member := self._structs(scope, variable, holder, at)) is not None:
                        return member
                span.width = 4
            span.type = F32 if all(scope.reads.types[each] == F32 for each in inside) else U32
        return self._widened(scope, span).member(is_indexed=True)

    def _widened(self, scope: Scope, span: Span) -> Span:
        if self._stray_mask >> span.width and _overlaps(scope.stray_rows, span.word, span.end()):
            span.width = 4
        return span

    def _structs(self, scope: Scope, variable: Member, element: Struct, at: int) -> Member | None:
        start, stride = variable.offset // 4, 4 * rows_of(element)
        count = split_array(variable.type)[1]
        whole = min(count, (4 * scope.length - start) // stride) if stride else 0
        if scope.words[at] >= start + whole * stride:
            return self._last_element(scope, variable, at, start)
        struct = self._struct(scope, variable, element, at, start, whole)
        return None if struct is None else Member(variable.name, Array(struct, whole), 4 * start)

    def _last_element(self, scope: Scope, variable: Member, at: int, end: int) -> Member | None:
        """Returns a member for a lone struct, or for the array element where the buffer ends."""
        element, count = split_array(variable.type)
        if not isinstance(element, Struct) or not (stride := 4 * rows_of(element)):
            return None
        index = (scope.words[at] - variable.offset // 4) // stride
        start = variable.offset // 4 + index * stride
        if start < end or index >= max(count, 1):
            return None
        struct = self._struct(scope, variable, element, at, start, 1)
        name = f"{variable.name}_{index}" if count else variable.name
        return None if struct is None else Member(name, struct, 4 * start)

    def _struct(
        self, outer: Scope, variable: Member, element: Struct, at: int, start: int, count: int
    ) -> Struct | None:
        """Returns the type of `count` elements from word `start`, with every member read in any."""
        if outer.depth > MOST_NESTING:
            return None
        rows = min(rows_of(element), outer.length - start // 4)
        end = start + 4 * rows * count
        wanted = unread_words(element.members, range(rows))
        while at < len(outer.words) and outer.words[at] < end:
            word = (outer.words[at] - start) % (4 * rows)
            wanted[word] = wanted.get(word, NOTHING) | outer.reads.types[at]
            at += 1
        guests = _guests(outer.variables, variable, 4 * end - 16 * rows, 4 * end)
        scope = Scope(element.members + guests, reads_of(wanted), rows)
        scope.depth = outer.depth + 1
        scope.stray_rows = range(rows if _overlaps(outer.stray_rows, start, end) else 0)
        members = self.members(scope)
        for member in members if guests else []:
            guest = member_at(guests, member.offset)
            member.is_guest = guest is not None and member.name.startswith(guest.name)
        struct = Struct("", finish(members, 4 * rows), 16 * rows)
        is_named = element.name.isidentifier() and element.name != "struct"
        wish = element.name if is_named else capitalized(variable.name.removesuffix("s"))
        return share_struct(self._layout, wish, struct)

    def _with_strays(self, scope: Scope, members: list[Member]) -> list[Member]:
        """Declares the gaps too, as an index that leaves its array reads whatever is there."""
        filled: list[Member] = []
        word, last = 4 * scope.stray_rows.start, 4 * scope.stray_rows.stop
        for member in members:
            filled += self._unused(word, min(member.offset // 4, last))
            filled.append(member)
            word = max(word, end_of(member))
        return filled + self._unused(word, last)

    def _unused(self, word: int, end: int) -> list[Member]:
        members: list[Member] = []
        while word < end:
            rows = 0 if word % 4 else (end - word) // 4
            width = 4 if rows else 1 if word % 2 else min(end - word, 4 - word % 4)
            span = Span("unused", word, width, max(rows, 1), self._declared.stray_type)
            if self._stray_mask >> word % 4 & (1 << width) - 1:
                members.append(span.member())
            word = span.end()
        return members


def _overlaps(rows: range, start: int, end: int) -> bool:
    return 4 * rows.start < end and start < 4 * rows.stop


def unread_words(variables: list[Member], rows: range) -> dict[int, int]:
    """Returns words to treat as read, so that all of a small struct's members are declared.

    Every use of the struct can then share one type.
    """
    words: dict[int, int] = {}
    for variable in variables if len(variables) <= _MOST_UNREAD else []:
        type, first = variable.type, variable.offset // 4
        size = hlsl_size(type, CONSTANT_ALIGNMENT) // 4
        if size and 4 * rows.start <= first and first + size <= 4 * rows.stop:
            width = min(type.words, 4) if isinstance(type, Numeric) else 1
            for word in range(first, first + width):
                words[word] = NOTHING
    return words


def _guests(variables: list[Member], host: Member, start: int, end: int) -> list[Member]:
    """The variables that HLSL packs into a struct's last row. In WGSL that row is the struct's."""
    guests: list[Member] = []
    guest = member_at(variables, end - 1)
    while guest is not None and guest.offset > max(host.offset, end - 16):
        guests.insert(0, Member(guest.name, guest.type, guest.offset - start))
        guest = member_at(variables, guest.offset - 1)
    return guests


def capitalized(name: str) -> str:
    return name[:1].upper() + name[1:]


def finish(members: list[Member], words: int) -> list[Member]:
    """Names a struct's members, and sizes each to reach the next, and the last to reach `words`."""
    names = Names(are_members=True)
    first = [padding(names, 0, members[0].offset // 4)] if members[0].offset else []
    for at, member in enumerate(members):
        member.name = names.claim(member.name)
        if at + 1 < len(members):
            following, alignment = members[at + 1].offset, alignment_of(members[at + 1].type)
        elif words:
            following, alignment = 4 * words, max([alignment_of(each.type) for each in members])
        else:
            break
        if following // 4 - end_of(member) >= alignment:
            member.size = following - member.offset
    return first + members
