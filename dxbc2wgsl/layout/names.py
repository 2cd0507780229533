"""Turns names from a blob into WGSL identifiers, keeping each where it is legal and free."""

import re
from itertools import product
from typing import Final

from mypy_extensions import mypyc_attr

_LONGEST: Final = 64


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEYWORDS: Final = _words(
    """
    alias break case const const_assert continue continuing default diagnostic discard else enable
    false fn for if let loop override requires return struct switch true var while
    NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
    binding_array cast catch class co_await co_return co_yield coherent column_major common compile
    compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete
    demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough
    filter final finally friend from fxgroup get goto groupshared highp impl implements import
    inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
    mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent
    noperspective null nullptr of operator package packoffset partition pass patch pixelfragment
    precise precision premerge priv protected pub public readonly ref regardless register
    reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
    static_assert static_cast std subroutine super target template this thread_local throw trait try
    type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual
    volatile wgsl where with writeonly yield
    """
)
# A declaration would shadow these. Families such as vec3f and textureLoad follow below.
_PREDECLARED: Final = _words(
    """
    array atomic bitcast bool f16 f32 f64 i32 i64 u32 u64 ptr sampler sampler_comparison
    function private workgroup uniform storage read write read_write
    abs acos acosh all any arrayLength asin asinh atan atan2 atanh ceil clamp cos cosh
    countLeadingZeros countOneBits countTrailingZeros cross degrees determinant distance dot dpdx
    dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine exp exp2 extractBits faceForward firstLeadingBit
    firstTrailingBit floor fma fract frexp fwidth fwidthCoarse fwidthFine insertBits inverseSqrt
    ldexp length log log2 max min mix modf normalize pow quantizeToF16 radians reflect refract
    reverseBits round saturate select sign sin sinh smoothstep sqrt step storageBarrier tan tanh
    transpose trunc workgroupBarrier workgroupUniformLoad
    """
)
# `host`, and the locals of generated functions, which would shadow a resource of that name.
_OWN: Final = _words("host Host i j value old expected layer level bits kept part tries")


def _joined(*choices: str) -> set[str]:
    """Returns every concatenation of one word from each argument. `-` is the empty word."""
    words = [each.split() for each in choices]
    return {"".join(parts).replace("-", "") for parts in product(*words)}


_FAMILIES: Final = set[str]().union(
    _joined("vec2 vec3 vec4", "- f i u h"),
    _joined("mat2 mat3 mat4", "x2 x3 x4", "- f h"),
    _joined("texture_", "- depth_ storage_", "- multisampled_", "1d 2d 3d cube", "- _array"),
    _joined("texture", "_external Barrier Dimensions Gather GatherCompare Load Store"),
    _joined("textureNum", "Layers Levels Samples"),
    _joined("textureSample", "- Bias Compare CompareLevel Grad Level"),
    _joined("atomic", "Load Store Add Sub Max Min And Or Xor Exchange CompareExchangeWeak"),
    _joined("r rg rgba", "8 16 32", "float unorm snorm uint sint"),
    _words("bgra8unorm rgb10a2unorm rgb10a2uint rg11b10ufloat"),
)
_RESERVED: Final = _KEYWORDS | _PREDECLARED | _OWN | _FAMILIES
_PREFIXES: Final = ("d3d_", "pack2x", "pack4x", "unpack2x", "unpack4x")


def is_reserved(name: str) -> bool:
    """Whether the name is unfit for module scope."""
    if name in _RESERVED or name.startswith(_PREFIXES):
        return True
    return name.startswith("v") and name[1:].isdecimal()


def _identifier(text: str) -> str:
    if not (text.isascii() and text.isidentifier()):
        text = re.sub(r"[^A-Za-z0-9_]+", "_", text).strip("_")
    if text.startswith("__") or text == "_":
        text = text.lstrip("_")
    if not text or text[0].isdigit():
        text = "n" + text
    return text[:_LONGEST]


def _legal(wish: str, is_member: bool) -> str:
    name = _identifier(wish)
    if not is_reserved(name):
        return name
    if name in _KEYWORDS:
        return name + "_"
    return name if is_member else "_" + name


@mypyc_attr(acyclic=True)
class Names:
    """One scope: the module and its entry point together, or the members of one struct."""

    def __init__(self, are_members: bool = False) -> None:
        self._are_members = are_members
        # Each name, and the last number that was added to it to make another.
        self._taken: dict[str, int] = {}

    def copy(self) -> "Names":
        other = Names(self._are_members)
        other._taken = self._taken.copy()
        return other

    def is_unclaimed(self, name: str) -> bool:
        return name not in self._taken

    def is_free(self, name: str) -> bool:
        """Whether `claim` would give this very name."""
        return name not in self._taken and _legal(name, False) == name

    def claim(self, wish: str) -> str:
        """Makes a legal and free identifier of any text, and reserves it."""
        return self.claim_legal(_legal(wish, self._are_members))

    def claim_legal(self, wish: str) -> str:
        """Reserves a name that is known to be legal, adding a number if it is taken."""
        name, taken = wish, self._taken
        while name in taken:
            number = taken[wish] = taken[wish] + 1
            name = f"{wish}_{number}"
        taken[name] = 1
        return name
