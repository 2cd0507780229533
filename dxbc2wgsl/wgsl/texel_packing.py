"""Converts between a format's channels of under 32 bits and their values, as Direct3D does."""

from dxbc2wgsl.datatypes import F32, I32, U32
from dxbc2wgsl.webgpu.formats import Format
from dxbc2wgsl.wgsl.operands import Printer
from dxbc2wgsl.wgsl.types import type_name


def unpack(printer: Printer, format: Format, words: str) -> str:
    """Returns an expression with a lane for each channel that is packed in `words`.

    `words` names a u32, or a vec2u for a format of 8 bytes.
    """
    count = format.channels
    reading = format.reading
    shifts = [shift % 32 for shift in format.shifts]
    floats = type_name(F32, count)
    if format.bytes == 8:
        words += ".xxyy"
    elif count > 1:
        words = f"{type_name(U32, count)}({words})"
    if reading in ("sint", "snorm"):
        above = _vector(U32, [32 - shifts[at] - format.bits[at] for at in range(count)])
        below = _vector(U32, [32 - bits for bits in format.bits])
        fields = f"{type_name(I32, count)}({words} << {above}) >> {below}"
        if reading == "sint":
            return fields
        return f"max({floats}({fields}) / {_largest(format, F32)}, {_vector(F32, [-1] * count)})"
    if any(shifts):
        words = f"({words} >> {_vector(U32, shifts)})"
    fields = f"{words} & {_largest(format, U32)}"
    if reading == "uint":
        return fields
    if reading == "unorm":
        return f"{floats}({fields}) / {_largest(format, F32)}"
    if reading == "ufloat":  # halves with no sign and fewer digits
        fields = f"({fields}) << {_vector(U32, [15 - bits for bits in format.bits])}"
    return f"{printer.helper('f16tof32', count)}({fields})"


def pack(printer: Printer, format: Format, channels: str, name: str) -> tuple[str, str]:
    """Two expressions: the channels' bits, to be called `name`, and the words made of those."""
    fields = _fields(printer, format, channels)
    if format.channels == 1:
        return fields, name
    words: list[list[str]] = [[], []]
    for at, shift in enumerate(format.shifts):
        field = f"{name}.{'xyzw'[at]}"
        words[shift // 32].append(f"({field} << {shift % 32}u)" if shift % 32 else field)
    low, high = " | ".join(words[0]), " | ".join(words[1])
    return fields, f"vec2u({low}, {high})" if high else low


def fit_to_format(printer: Printer, format: Format, texel: str) -> str:
    """Fits a texel to the format before textureStore.

    Left to themselves, drivers may wrap a large integer, round a float up or turn NaN into 1.
    """
    if format.is_whole_words:
        return texel
    bits = format.bits + format.bits[:1] * (4 - format.channels)
    if format.reading == "uint":
        return f"min({texel}, {_vector(U32, [(1 << each) - 1 for each in bits])})"
    if format.reading == "sint":
        limit = 1 << bits[0] - 1
        return f"clamp({texel}, vec4i({-limit}i), vec4i({limit - 1}i))"
    if format.reading == "float":
        return f"{printer.helper('f16tof32', 4)}({printer.helper('f32tof16', 4)}({texel}))"
    if format.reading == "ufloat":
        return f"{printer.helper('truncate_ufloat', 1)}({texel})"
    return f"{printer.helper('zero_nan', 4)}({texel})"


def _fields(printer: Printer, format: Format, channels: str) -> str:
    count = format.channels
    reading = format.reading
    unsigned = type_name(U32, count)
    if reading == "uint":
        return f"min({channels}, {_largest(format, U32)})"
    if reading == "unorm":
        clamped = f"{printer.helper('exact_saturate', count)}({channels})"
        return f"{unsigned}({clamped} * {_largest(format, F32)} + 0.5)"
    if reading == "float":
        return f"{printer.helper('f32tof16', count)}({channels})"
    if reading == "ufloat":
        return f"{printer.helper('to_ufloat', 1)}({channels})"
    if reading == "snorm":
        signed = f"{printer.helper('to_snorm', count)}({channels}, {_largest(format, F32)})"
    else:
        least = _vector(I32, [-(1 << bits - 1) for bits in format.bits])
        signed = f"clamp({channels}, {least}, {_largest(format, I32)})"
    return f"{unsigned}({signed}) & {_vector(U32, [(1 << bits) - 1 for bits in format.bits])}"


def _largest(format: Format, type: int) -> str:
    sign = int(format.reading in ("sint", "snorm"))
    return _vector(type, [(1 << bits - sign) - 1 for bits in format.bits])


def _vector(type: int, numbers: list[int]) -> str:
    suffix = ".0" if type == F32 else "u" if type == U32 else "i"
    if len(numbers) == 1:
        return f"{numbers[0]}{suffix}"
    distinct = numbers[:1] if len(set(numbers)) == 1 else numbers
    listed = ", ".join([f"{number}{suffix}" for number in distinct])
    return f"{type_name(type, len(numbers))}({listed})"
