"""The functions through which guarded loads, atomics and stores of several words go."""

from dxbc2wgsl.datatypes import F32, U32
from dxbc2wgsl.ir import address_spaces as spaces
from dxbc2wgsl.ir.memory import ANY_WORD, Access
from dxbc2wgsl.layout.declared import DeclaredMemory
from dxbc2wgsl.wgsl.arrays import element_of
from dxbc2wgsl.wgsl.atomics import atomic_name, atomic_statements
from dxbc2wgsl.wgsl.operands import Printer, zero
from dxbc2wgsl.wgsl.places import Words, length_of
from dxbc2wgsl.wgsl.types import function_text, spell_type, type_name


def accessor(printer: Printer, words: Words, result: int) -> str:
    """Returns the name of the function for a guarded load or an atomic, declaring it if needed.

    naga takes no pointer to a buffer as a parameter, so each resource has its own functions.
    """
    declared, access = words.declared, words.access
    guard = words.guard("i", "j")
    key = f"{declared.name} {access.describe()} {guard} {result}"
    name = printer.accessors.get(key)
    if name is None:
        is_cast = result == F32 and words.field.type != F32
        wish = f"{declared.name}{'_float' if is_cast else ''}_{_purpose(words)}"
        printer.accessors[key] = name = printer.names.claim(wish)
        parameters = ["i"]
        if access.function:
            parameters += ["value", "expected"] if "compare" in access.function else ["value"]
        if access.word == ANY_WORD:
            parameters.append("j")
        signature = ", ".join([parameter + ": u32" for parameter in parameters])
        head = f"fn {name}({signature}) -> {type_name(result, access.count)}"
        printer.functions[name] = function_text(head, _accessor_body(printer, words, guard, result))
    return name


def _purpose(words: Words) -> str:
    access, field = words.access, words.field
    purpose = field.member or ("" if access.function else "at")
    if field.matrix is not None:
        purpose += f"_{field.column}"
    if access.memory.is_raw and access.count > 1:
        purpose += str(access.count)
    elif access.word != ANY_WORD and access.count < field.width <= 4:
        purpose += "_" + words.swizzle()
    return f"{purpose}_{access.function and atomic_name(access.function)}".strip("_")


def _accessor_body(printer: Printer, words: Words, guard: str, result: int) -> list[str]:
    access = words.access
    word = "j" if access.word == ANY_WORD else ""
    if access.function:
        body = atomic_statements(printer, access.function, "&" + words.word("i", word, 0))
    elif access.memory.is_raw and access.count > 1:
        return _raw_load(words, result)
    elif access.count == 1 and not access.memory.length and not access.checks_word:
        # Without a branch, loads can overlap. For a vector or a uniform, a branch is as fast.
        nearest = words.read("min(i, length - 1u)", word, result)
        return [
            f"let length = {length_of(words.declared)};",
            f"return select({zero(result, 1)}, {nearest}, i < length);",
        ]
    elif (
        access.memory.length
        and access.memory.address_space is not spaces.UNIFORM
        and not access.checks_word
    ):
        # NVIDIA's driver drops a branch on `i < 4u` inside the shader's own `if i32(i) < 4`.
        nearest = words.read(f"min(i, {access.memory.length - 1}u)", word, result)
        return [f"return select({zero(result, access.count)}, {nearest}, {guard});"]
    else:
        body = [f"return {words.read('i', word, result)};"]
    if not guard:
        return body
    if len(body) == 1:
        return [f"if {guard} {{ {body[0]} }}", f"return {zero(result, access.count)};"]
    return [f"if !({guard}) {{ return 0u; }}", *body]


def _raw_load(words: Words, result: int) -> list[str]:
    """Returns the body of a raw load that guards each word, with no branch between them."""
    declared, count = words.declared, words.access.count
    indices = ["i", *[f"min(j.{'xyzw'[at]}, length - 1u)" for at in range(1, count)]]
    single = Words(declared, Access(declared.memory, 0, 1))
    texts = [single.read(index, "", result) for index in indices]
    numbers, steps = type_name(U32, count), ", ".join([f"{at}u" for at in range(count)])
    return [
        f"let length = {length_of(declared)};",
        f"if i >= length {{ return {zero(result, count)}; }}",
        f"let j = i + {numbers}({steps});",
        f"let value = {type_name(result, count)}(",
        *[f"  {text}," for text in texts],
        ");",
        f"return select({zero(result, count)}, value, j < {numbers}(length));",
    ]


def raw_store(printer: Printer, words: Words) -> str:
    """Returns the name of the function for a guarded raw store of several words.

    Each word has its own guard, but one test for them all comes first, which is far faster.
    """
    declared, count = words.declared, words.access.count
    key = f"{declared.name} store {count}"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.names.claim(f"{declared.name}_store{count}")
        printer.accessors[key] = name
        stores = [words.store("i", "", at, "value." + "xyzw"[at]) for at in range(count)]
        tests = [f"i + {at}u < length" if at else "i < length" for at in range(count)]
        body = [
            f"let length = {length_of(declared)};",
            f"if {tests[-1]} {{",
            *["  " + store for store in stores],
            "} else {",
            *[f"  if {tests[at]} {{ {stores[at]} }}" for at in range(count - 1)],
            "}",
        ]
        head = f"fn {name}(i: u32, value: {type_name(words.field.type, count)})"
        printer.functions[name] = function_text(head, body)
    return name


def structure_accessor(printer: Printer, declared: DeclaredMemory) -> str:
    key = declared.name + " whole"
    name = printer.accessors.get(key)
    if name is None:
        name = printer.accessors[key] = printer.names.claim(declared.name + "_at")
        assert declared.type is not None
        type, found = spell_type(declared.type), element_of(declared, "i")
        body = [f"if i < {length_of(declared)} {{ return {found}; }}", f"return {type}();"]
        printer.functions[name] = function_text(f"fn {name}(i: u32) -> {type}", body)
    return name


def unit_vector(printer: Printer) -> str:
    """Returns the name of the function that replaces a table holding the identity matrix.

    Like the table, it gives 0 for an index out of range.
    """
    name = printer.accessors.get("unit vector")
    if name is None:
        name = printer.accessors["unit vector"] = printer.names.claim("unit_vector")
        body = ["return vec4f(vec4u(i) == vec4u(0, 1, 2, 3));"]
        printer.functions[name] = function_text(f"fn {name}(i: u32) -> vec4f", body)
    return name
