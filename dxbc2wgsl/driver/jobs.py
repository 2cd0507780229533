"""A job is a call that may be sent to a worker, and whose failure is its result."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from dxbc2wgsl.compiler.translation import translate
from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.files.embedded import EmbeddedShader
from dxbc2wgsl.options import Options
from dxbc2wgsl.reflection.shader import Shader

Validator = Literal["wgpu", "dawn", "both"]


class Job(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[Any, ...] = ()
    size: int = 0  # the bytes that it holds
    is_pure: bool = False  # its result follows from its arguments, and so can be cached

    def run(self) -> Any:
        try:
            return self.function(*self.arguments)
        except Error as error:
            return error
        except MemoryError:
            return Error("out-of-memory", "There is not enough memory to translate this shader.")
        except Exception as error:  # a fault of ours in one shader must not end the run
            return Error("internal-error", f"{error!r}. Please report this with the shader.")


def unless_fatal(result: Any) -> Any:
    """Raises if there is no validator, since every other job would fail in the same way."""
    if isinstance(result, Error) and result.code == "no-validator":
        raise result
    return result


def translate_alone(
    source: EmbeddedShader, options: Options | None, validator: Validator | None
) -> Shader:
    shader = translate(source, options)
    if validator:
        from dxbc2wgsl.gpu.validate.validation import validate

        validate(shader, validator)
    return shader
