"""Asks real WebGPU implementations to make a pipeline of a translated shader."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Final, Literal

from dxbc2wgsl.compiler.linker import LinkedPair
from dxbc2wgsl.diagnostics import OptionsError, ValidationError
from dxbc2wgsl.gpu.device import wgpu_client
from dxbc2wgsl.gpu.device.child import Child, ChildDiedError
from dxbc2wgsl.gpu.device.work import Descriptor
from dxbc2wgsl.gpu.validate import pipelines
from dxbc2wgsl.reflection.shader import Shader
from dxbc2wgsl.webgpu.pipelines import state_features

TIMEOUT_SECONDS = 120.0
# Bounds what a driver may leak over a long run.
SHADERS_PER_PROCESS = 500

_EMPTY_PIPELINE: Final = {
    "groups": [],
    "compute": {"code": "@compute @workgroup_size(1) fn main() {}", "entryPoint": "main"},
}
_INSTALL_DAWN: Final = (
    "run `npm install webgpu` in the current folder or one above it, or set NODE_PATH to the "
    "node_modules folder that holds it"
)
# naga draws the source with a mark under each span, the innermost last. Tint gives line:column.
_MARKED_LINE: Final = re.compile(r"^ *(\d+) │[^\n]*\n *│[ │]*\^", re.MULTILINE)
_POSITION: Final = re.compile(r":(\d+):\d+\b")


def _dawn_command() -> list[str]:
    node = shutil.which("node")
    if node is None:
        message = f"Dawn needs Node.js, which is not on PATH. Install it, then {_INSTALL_DAWN}"
        raise ValidationError("no-validator", message)
    return [node, str(Path(__file__).with_name("dawn.mjs"))]


DAWN: Final = Child(_dawn_command)


def validate(
    shader: Shader | LinkedPair, validator: Literal["wgpu", "dawn", "both"] = "wgpu"
) -> None:
    """Returns only if the validator made a module and a pipeline; else raises ValidationError.

    The device has WebGPU's default limits and no features, beyond what the reflection asks for.
    """
    if validator not in ("wgpu", "dawn", "both"):
        message = f"the validator is wgpu, dawn or both, not {validator!r}"
        raise OptionsError("bad-option", message)
    for each in shader.compute.values() if isinstance(shader, LinkedPair) else ():
        validate_pipeline(each, validator)
    validate_pipeline(shader, validator)


def validate_pipeline(
    shader: Shader | LinkedPair, validator: str, state: Mapping[str, Any] | None = None
) -> None:
    """Validates one pipeline: with a plan, the one that draws. `state` is an engine's."""
    features, limits = pipelines.requirements(shader)
    pipeline = pipelines.describe(shader)
    if state and "fragment" in pipeline:
        pipelines.apply_state(pipeline, state)
        features = sorted({*features, *state_features(state)})
    request = {"pipeline": pipeline, "features": features, "limits": limits}
    for name in _names(validator):
        reply = _ask(name, request, TIMEOUT_SECONDS)
        if reply["status"] not in ("ok", "unavailable"):
            _check_that_it_works(name)
        if reply["status"] != "ok":
            raise _failure(name, reply, shader)


def identify(validator: str) -> list[str]:
    """The versions and the adapters that its verdicts depend on. Raises if it does not work."""
    return [_check_that_it_works(name) for name in _names(validator)]


def _names(validator: str) -> tuple[str, ...]:
    return ("wgpu", "dawn") if validator == "both" else (validator,)


def _check_that_it_works(name: str) -> str:
    """Returns the validator's identity, or raises if it fails even an empty shader."""
    request = {"pipeline": _EMPTY_PIPELINE, "features": [], "limits": {}}
    reply = _ask(name, request, wgpu_client.START_SECONDS)
    if reply["status"] != "ok":
        message = f"{name} does not work here, even on an empty shader. Install it again, or use"
        raise ValidationError(
            "no-validator", f"{message} the other one: {reply['message'].strip()}"
        )
    return f"{name} {reply['identity']}"


def _ask(name: str, request: Descriptor, timeout: float) -> Any:
    (wgpu_client.WGPU if name == "wgpu" else DAWN).retire_after(SHADERS_PER_PROCESS)
    try:
        if name == "wgpu":
            return wgpu_client.ask("validate", request, timeout)
        reply = json.loads(DAWN.ask(json.dumps(request).encode(), timeout))
    except ChildDiedError as death:
        return {"status": "died", "message": f"{name} {death}"}
    if reply["status"] == "unavailable":
        DAWN.stop()  # so that the next call searches from the folder that is current then
    return reply


def _failure(name: str, reply: Descriptor, subject: Shader | LinkedPair) -> ValidationError:
    message = reply["message"].strip()
    match reply["status"]:
        case "unavailable" if name == "dawn":
            message = f"the npm package webgpu did not load ({message}): {_INSTALL_DAWN}"
            return ValidationError("no-validator", message)
        case "unavailable":
            return ValidationError("no-validator", message)
        case "limited":
            message = f"{name} cannot make this pipeline, because its adapter lacks {message}"
            return ValidationError("adapter-too-limited", message)
        case "died":
            return ValidationError("validator-crashed", message)
        case "lost":
            return ValidationError("validator-crashed", f"{name} lost its device: {message}")
    for shader in pipelines.shaders_of(subject):
        if shader.stage == reply.get("stage"):
            return _rejection(name, message, shader)
    return ValidationError("invalid-shader", f"{name} rejected the pipeline:\n{message}")


def _rejection(name: str, message: str, shader: Shader) -> ValidationError:
    lines = shader.wgsl.split("\n")
    numbers = _MARKED_LINE.findall(message)[-1:] or _POSITION.findall(message)[:1]
    number = int(numbers[0]) if numbers else 0
    summary = f"{name} rejected the {shader.stage} shader"
    if 0 < number <= len(lines):
        summary += f" at WGSL line {number}, `{lines[number - 1].strip()}`"
    source = shader.source_map.get(number)
    offset, disassembly = (source.offset, source.disassembly) if source else (None, None)
    return ValidationError("invalid-shader", f"{summary}:\n{message}", offset, disassembly)
