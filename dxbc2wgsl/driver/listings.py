"""Adds the line number to errors and warnings about a shader that came from a listing."""

from dataclasses import replace
from typing import TypeVar

from dxbc2wgsl.compiler.steps import describe
from dxbc2wgsl.diagnostics import Error, ShaderWarning
from dxbc2wgsl.driver.units import Unit

_Finding = TypeVar("_Finding", Error, ShaderWarning)


def with_line(finding: _Finding, unit: Unit) -> _Finding:
    """A finding does not name its stage, so the stage is found by the instruction it quotes."""
    for shader in unit.shaders.values():
        if shader.lines and finding.offset and finding.offset in shader.lines:
            if len(unit.shaders) > 1:
                text = dict(describe(shader.blob).listing())[finding.offset]
                if text.strip() != finding.disassembly:
                    continue
            message = f"line {shader.lines[finding.offset]}: {finding.message}"
            if isinstance(finding, Error):
                return type(finding)(finding.code, message, None, finding.disassembly)
            return replace(finding, message=message, offset=None)
    return finding
