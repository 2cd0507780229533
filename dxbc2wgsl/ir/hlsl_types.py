"""What the reflection chunk's types mean in words and registers."""

from typing import Final

from dxbc2wgsl.dxbc.program import VariableType
from dxbc2wgsl.ir.types import F32, I32, U32

_COLUMN_MAJOR: Final = 3
_DOUBLE: Final = 39
# By D3D_SHADER_VARIABLE_TYPE: int, float and their min-precision kin, which are stored in 32 bits.
_SCALARS: Final = {2: I32, 3: F32, 52: F32, 53: F32, 54: F32, 55: I32, 56: I32}


def scalar_type(type: VariableType) -> int:
    return _SCALARS.get(type.scalar, U32)


def vector_count(type: VariableType) -> int:
    """How many vectors one scalar, vector or matrix is stored as."""
    return type.columns if type.shape == _COLUMN_MAJOR else type.rows


def vector_words(type: VariableType) -> int:
    components = type.rows if type.shape == _COLUMN_MAJOR else type.columns
    return 2 * components if type.scalar == _DOUBLE else components
