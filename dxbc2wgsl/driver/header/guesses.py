"""Warns of what a bundle leaves to the draw. A header has no runtime to fit a module to one.

The choices that are not listed here follow from a texture that WebGPU refuses to bind otherwise,
or hold for nearly every shader.
"""

import json
from collections.abc import Iterator
from typing import Final

from dxbc2wgsl.diagnostics import Setting, ShaderWarning
from dxbc2wgsl.driver.linking import Built, Module
from dxbc2wgsl.options import Options

# By a choice's kind: the code, what the module is written for, and the option that changes it.
_GUESSES: Final = {
    "format": ("guessed-format", "{binding} is taken to be {default}", "formats"),
    "sample-count": ("guessed-sample-count", "a target is taken to have 1 sample", "sample_count"),
    "depth-compare": ("guessed-comparison", "the depth test is taken to be less", "depth_compare"),
    "blend-sources": ("guessed-targets", "o1 is taken to be a target", "dual_source_blending"),
}
_BASES: Final = {"vertex_index": "base_vertex", "instance_index": "base_instance"}


def with_guesses(built: Built, options: Options) -> Built:
    first, *others = built.pipeline
    guesses = list(_guesses(built, options))
    settings = [(first.source_stage, each.code, each.assumed) for each in guesses if each.assumed]
    first = first._replace(warnings=(*first.warnings, *guesses))
    return built._replace(pipeline=[first, *others], settings=(*built.settings, *settings))


def _guesses(built: Built, options: Options) -> Iterator[ShaderWarning]:
    for module in built.modules:
        for text, _ in module.choices:
            choice = json.loads(text)
            if choice["on"] in _GUESSES:
                code, guess, option = _GUESSES[choice["on"]]
                guess = guess.format(binding=_name(module, choice), default=_default(choice))
                yield ShaderWarning(code, f"{guess}: set `{option}` for the header")
    first = built.pipeline[0]
    for builtin, option in _BASES.items() if first.stage == "vertex" and not built.passes else ():
        if getattr(options, option) is None and f'"{builtin}"' in first.interface:
            guess = "a system value is right only if the draw's base is 0"
            advice = f"set `{option}` to say whether it may be another"
            yield ShaderWarning(
                "guessed-base", f"{guess}: {advice}", assumed=Setting(option, False)
            )


def _name(module: Module, choice: dict[str, str]) -> str:
    """A key by which an option can name the choice's binding."""
    wanted = choice.get("binding")
    parts = (part for each in map(json.loads, module.bindings) for part in each["parts"] or [each])
    return next((it["name"] or it["register"] for it in parts if it["wgslName"] == wanted), "")


def _default(choice: dict[str, str]) -> str:
    """The key of a format is its holder and then its name."""
    return choice.get("default", "").rpartition(" ")[2]
