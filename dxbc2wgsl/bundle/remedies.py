"""The config lines that would settle each warning. They hold the values that were assumed."""

import glob
import json
import os
import re
from collections import defaultdict
from typing import Any, Final, NamedTuple

from dxbc2wgsl.bundle.candidates import Candidate, Origin
from dxbc2wgsl.errors import ShaderWarning
from dxbc2wgsl.options.keys import STAGES
from dxbc2wgsl.reflection import Binding, Reflection


class Setting(NamedTuple):
    path: tuple[str, ...]  # the option, and the keys within it
    value: Any
    is_local: bool = False  # its key means something else in other shaders


_FIXED: Final = {
    "approximate-clipping": Setting(("sample_count",), 1),
    "approximate-position": Setting(("sample_count",), 1),
    "guessed-sample-count": Setting(("sample_count",), 1),
    "guessed-targets": Setting(("dual_source_blending",), False),
}
# Those that name a register: the option, any field within it, and the value that was assumed.
_BY_RESOURCE: Final[dict[str, tuple[str, tuple[str, ...], Any]]] = {
    "guessed-format": ("formats", (), None),
    "guessed-layers": ("array_sizes", (), 1),
    "guessed-filter": ("samplers", ("filter",), "nearest"),
    "guessed-comparison": ("samplers", ("compare",), "less-equal"),
    "constant-buffer-size-assumed": ("constant_buffer_sizes", (), None),
}
_FORMATS: Final = {"uint": "rgba32uint", "sint": "rgba32sint", "depth": "depth32float"}
_REGISTER: Final = re.compile(r"(?:^|option for )([btsu]\d+)(?:\.space(\d+))?")


def settings(warning: ShaderWarning, reflection: Reflection) -> list[Setting]:
    """Nothing for a warning that no option settles."""
    code, message = warning.code, warning.message
    if code in _FIXED:
        return [_FIXED[code]]
    if code == "guessed-base":
        return [Setting((name,), False) for name in re.findall(r"base_\w+", message)]
    if code == "needs-limit":
        return [Setting(("limits", name), value) for name, value in reflection.limits.items()]
    if code in ("needs-feature", "buffer-for-texture"):
        needed = re.findall(r"feature (\S+):", message) if code == "needs-feature" else []
        return [Setting(("features",), [*reflection.features, *needed])]
    if code == "guessed-comparison" and "depth_compare" in message:
        return [Setting(("depth_compare",), "less", is_local=True)]
    if code == "instance-resource-guessed" and (match := re.search(r"([bts])(\d+) is", message)):
        return [Setting(("array_sizes", match[1]), int(match[2]) + 1, is_local=True)]
    if code in _BY_RESOURCE and (places := _REGISTER.findall(message)):
        register, space = places[-1]
        for binding in reflection.bindings:
            if (binding.register, binding.space) == (register, int(space or 0)):
                return [_for_resource(code, binding, reflection.source_stage or reflection.stage)]
    return []


def _for_resource(code: str, binding: Binding, stage: str) -> Setting:
    option, fields, value = _BY_RESOURCE[code]
    if option == "formats":
        sample_type = binding.layout.get("texture", {}).get("sampleType")
        value = binding.format or _FORMATS.get(sample_type, "rgba16float")
    elif option == "constant_buffer_sizes":
        value = binding.size
    # Each shader has its own $Globals, and one name may be a shadow map here and colour elsewhere.
    if binding.name and binding.name.isidentifier():
        return Setting((option, binding.name, *fields), value, value == _FORMATS["depth"])
    prefix = STAGES["pixel" if stage == "fragment" else stage]
    space = f".space{binding.space}" if binding.space else ""
    return Setting((option, f"{prefix}:{binding.register}{space}", *fields), value, is_local=True)


class ConfigLines:
    """Gathers settings into one piece of TOML."""

    def __init__(self) -> None:
        # By path, the shaders that want each value.
        self._wanted: dict[tuple[str, ...], list[tuple[Setting, str, Origin]]] = defaultdict(list)
        self._programs: list[str] = []

    def add(self, code: str, setting: Setting, origin: Origin) -> None:
        self._wanted[setting.path].append((setting, code, origin))

    def add_program(self, code: str, candidate: Candidate) -> None:
        stages = {stage: _quoted(str(each)) for stage, each in candidate.origins.items()}
        is_whole = {"vertex", "pixel"} <= stages.keys()
        stages = {"vertex": '"?"', **stages, "pixel": stages.get("pixel", '"?"')}
        fields = ", ".join(f"{stage} = {each}" for stage, each in stages.items())
        line = f"{_key(candidate.title)} = {{ {fields} }}  # {code}"
        self._programs.append(line if is_whole else f"# {line}")

    def text(self) -> str:
        sections: dict[str, dict[tuple[str, ...], str]] = {"[options]": {}}
        for path, wishes in self._wanted.items():
            common = _common([setting for setting, _, _ in wishes])
            for setting, code, origin in wishes[:1] if common is not None else wishes:
                header = "[options]" if common is not None else _section(origin, setting.is_local)
                value = json.dumps(setting.value if common is None else common)
                line = f"{'.'.join(map(_key, path))} = {value}  # {code}"
                sections.setdefault(header, {})[path] = line
        blocks = [[header, *lines.values()] for header, lines in sections.items() if lines]
        if self._programs:
            blocks.append(["[programs]", *self._programs])
        return "\n".join("".join(f"{line}\n" for line in block) for block in blocks)


def _common(wishes: list[Setting]) -> Any:
    """One value that serves every shader, or None."""
    option, values = wishes[0].path[0], [each.value for each in wishes]
    if option == "features":
        return sorted({feature for each in values for feature in each})
    if option == "limits":
        return max(values)
    agree = all(each == values[0] for each in values)
    return values[0] if agree and not wishes[0].is_local else None


def _section(origin: Origin, is_local: bool) -> str:
    """A name means one thing in all the variants of a pass, and a register may not."""
    pattern = glob.escape(os.path.basename(origin.file.path))
    one_pass, plus, _ = origin.name.partition("+")
    if plus and not is_local:
        pattern += f"#{glob.escape(one_pass)}+*"
    elif origin.name:
        pattern += f"#{glob.escape(origin.name)}"
    return f"[files.{_quoted(pattern)}]"


def _key(text: str) -> str:
    return text if re.fullmatch(r"[\w-]+", text, re.ASCII) else _quoted(text)


def _quoted(text: str) -> str:
    """TOML has JSON's escapes, but no surrogate pairs."""
    escaped = json.dumps(text, ensure_ascii=False)
    if escaped.isprintable():
        return escaped
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped)
