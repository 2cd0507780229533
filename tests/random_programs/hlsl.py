"""A generated listing as HLSL, so that FXC allocates the registers and shapes the flow its way."""

from tests.random_programs.generator import PROLOGUE
from tests.random_programs.idioms import END_REGISTER, MATRIX_ROWS
from tests.random_programs.listing import literal_words, parse, split, take_apart
from tests.support.arithmetic import RULES
from tests.support.kernels import GROUP_SIZE

DECLARATIONS = f"""struct Input {{ uint4 at[4]; }};
struct Output {{ uint4 at[3]; }};
cbuffer Constants : register(b0) {{ uint4 cb0[4]; row_major float4x4 matrices[2]; }};
StructuredBuffer<Input> inputs : register(t0);
RWStructuredBuffer<Output> outputs : register(u0);
RWByteAddressBuffer scratch : register(u1);
groupshared uint slots[{GROUP_SIZE}];
static uint4 {", ".join(f"r{n}" for n in range(END_REGISTER))}, x0[4], vThreadID, vThreadGroupID;
"""
# One expression for each destination, over four-component operands of the rule's types.
EXPRESSIONS = {
    "mov": "{0}",
    "movc": "{0} != 0 ? {1} : {2}",
    "not": "~{0}",
    "ineg": "-{0}",
    "imad": "{0} * {1} + {2}",
    "mad": "{0} * {1} + {2}",
    "imul": "null; {0} * {1}",
    "udiv": "{1} != 0 ? {0} / max({1}, 1u) : ~0u; {1} != 0 ? {0} % max({1}, 1u) : ~0u",
    "ishl": "{0} << ({1} & 31)",
    "ishr": "{0} >> (int4)({1} & 31)",
    "ushr": "{0} >> ({1} & 31)",
    "dp2": "dot({0}.xy, {1}.xy)",
    "dp3": "dot({0}.xyz, {1}.xyz)",
    "dp4": "dot({0}, {1})",
    "firstbit_hi": "{0} != 0 ? 31 - firstbithigh({0}) : ~0u",
    **dict.fromkeys(["utof", "itof", "ftou", "ftoi"], "{0}"),
}
OPERATORS = {"+": "add iadd", "*": "mul", "&": "and", "|": "or", "^": "xor", "==": "eq ieq"}
OPERATORS |= {"!=": "ne ine", "<": "lt ilt ult", ">=": "ge ige uge", "/": "div"}
FUNCTIONS = {"min": "min imin umin", "max": "max imax umax", "countbits": "countbits"}
FUNCTIONS |= {"reversebits": "bfrev", "round": "round_ne", "floor": "round_ni"}
FUNCTIONS |= {"ceil": "round_pi", "trunc": "round_z", "frac": "frc"}
FUNCTIONS |= {"rsqrt": "rsq", "sqrt": "sqrt", "exp2": "exp", "log2": "log"}
for operator, names in OPERATORS.items():
    EXPRESSIONS |= dict.fromkeys(names.split(), f"{{0}} {operator} {{1}}")
for function, names in FUNCTIONS.items():
    for name in names.split():
        EXPRESSIONS[name] = f"{function}({', '.join(['{0}', '{1}'][: len(RULES[name].sources)])})"
TYPES = {"f": "float", "i": "int", "u": "uint"}
SWITCH_ATTRIBUTES = ["", "[forcecase] ", "[branch] "]
ATOMICS = {"iadd": "Add", "xor": "Xor", "imax": "Max"}


def source(operand, kind="u"):
    if operand.startswith("l("):
        return f"as{TYPES[kind]}(uint4({', '.join(f'{word}u' for word in literal_words(operand))}))"
    modifier, name, index, swizzle = take_apart(operand)
    if name == "cb0" and int(index) in MATRIX_ROWS:
        matrix, row = divmod(MATRIX_ROWS.index(int(index)), 4)
        name, index = f"matrices[{matrix}]", str(row)
    value = f"as{TYPES[kind]}({name}{f'[{index}]' if index else ''}.{(swizzle * 4)[:4]})"
    value = f"abs({value})" if "|" in modifier else value
    return f"(-{value})" if "-" in modifier else value


def assign(target, value):
    return f"{target} = ({value}).{take_apart(target)[3]};"


def calculation(statement):
    rule = RULES[statement.name]
    targets, operands = (
        statement.operands[: len(rule.results)],
        statement.operands[len(rule.results) :],
    )
    is_float_move = statement.name.startswith("mov") and "-" in [text[0] for text in operands]
    sources = map(source, operands, "uff"[-len(operands) :] if is_float_move else rule.sources)
    values = EXPRESSIONS[statement.name].format(*sources).split("; ")
    before, after = [], []
    for n, kind in enumerate("f" if is_float_move else rule.results):
        if targets[n] != "null":
            value = f"saturate({values[n]})" if statement.saturate else values[n]
            value = f"({value}) ? ~0u : 0u" if kind == "b" else f"asuint(({TYPES[kind]}4)({value}))"
            before.append(f"uint4 result{n} = {value};")
            after.append(assign(targets[n], f"result{n}"))
    return "{ " + " ".join(before + after) + " }"


def access(statement):
    name, operands = statement.name, statement.operands
    if name == "ld_raw":
        return assign(operands[0], f"scratch.Load2({operands[1]}).{take_apart(operands[2])[3]}")
    if name == "store_raw":
        mask = take_apart(operands[0])[3]
        return f"scratch.Store{'2' * (mask == 'xy')}({operands[1]}, {source(operands[2])}.{mask});"
    if name.startswith("imm_atomic_"):
        method, value = ATOMICS[name.rpartition("_")[2]], source(operands[3], "i")
        call = f"Interlocked{method}({operands[2]}, {value}.x, old)"
        return f"{{ int old; scratch.{call}; {operands[0]} = asuint(old); }}"
    index, row = source(operands[1]) + ".x", literal_words(operands[2])[0] // 16
    if operands[3].startswith("g0"):
        return f"{operands[0]} = slots[{index}];"
    if operands[0].startswith("g0"):
        return f"slots[{index}] = {source(operands[3])}.x;"
    if name == "ld_structured":
        return f"{operands[0]} = inputs[{index}].at[{row}];"
    return f"outputs[{index}].at[{row}] = {source(operands[3])};"


def lines(block, random):
    for statement in block:
        name, operands = statement.name, statement.operands
        guard = (
            f"if ({operands[0]} {'==' if statement.test == 'z' else '!='} 0) "
            if statement.test
            else ""
        )
        if name in ("if", "loop", "switch"):
            yield {
                "if": f"{random.choice(['', '[branch] '])}{guard}{{",
                "loop": "[loop] [allow_uav_condition] while (true) {",
                "switch": f"{random.choice(SWITCH_ATTRIBUTES)}switch ({''.join(operands)}) {{",
            }[name]
            yield from (f"    {line}" for line in lines(statement.body, random))
            yield "}"
        elif name in ("break", "continue", "ret", "call"):
            yield (
                guard
                + {"ret": "return", "call": f"{''.join(operands[-1:])}()"}.get(name, name)
                + ";"
            )
        elif name in ("case", "default"):
            yield f"case {literal_words(operands[0])[0]}:" if operands else "default:"
        elif name == "else":
            yield "} else {"
        elif name == "sync_g_t":
            yield "GroupMemoryBarrierWithGroupSync();"
        else:
            yield calculation(statement) if name in RULES else access(statement)


def to_hlsl(body, random):
    """`random` picks the attributes."""
    text = DECLARATIONS
    for label, block in reversed(split(parse(PROLOGUE + body), "label")):  # callees come later
        if label:
            text += f"\nvoid {label.operands[0]}()\n{{\n"
        else:
            text += f"\n[numthreads({GROUP_SIZE}, 1, 1)]\n"
            text += "void main(uint id : SV_DispatchThreadID, uint group : SV_GroupID)\n{\n"
            text += "    vThreadID = id; vThreadGroupID = group;\n"
        text += "".join(f"    {line}\n" for line in lines(block, random)) + "}\n"
    return text
