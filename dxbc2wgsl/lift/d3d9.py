"""Describes a Direct3D 9 shader to the compiler. Messages and listings quote its own statements."""

from dxbc2wgsl.d3d9.buffers import defaults_of
from dxbc2wgsl.d3d9.reader import Reader
from dxbc2wgsl.d3d9.tokens import Tokens, decode
from dxbc2wgsl.diagnostics import Error
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.files.embedded import Table
from dxbc2wgsl.lift.front_end import DescribedProgram
from dxbc2wgsl.options import Options


def _read(shader: Tokens, table: Table | None, options: Options) -> Program:
    if table is None:
        return Reader(shader, options, {}, {}).program([])
    variables = table.buffers["b0"].members if "b0" in table.buffers else []
    return Reader(shader, options, table.names, table.state).program(variables)


class DescribedTokens(DescribedProgram):
    def __init__(self, blob: bytes, table: Table | None, options: Options) -> None:
        self._shader = decode(blob)
        self._texts: dict[int, str] = {}
        try:
            program = _read(self._shader, table, options)
        except Error as error:
            if error.code != "bad-chunk" and error.code != "unsupported-instruction":
                error.disassembly = self.quote(error.offset or 0) or None
            raise
        super().__init__(program)
        self.links_by = "semantic"
        self.has_register_files = True

    def defaults(self) -> dict[str, tuple[float, ...]]:
        return defaults_of([self._shader])

    def quote(self, origin: int) -> str:
        from dxbc2wgsl.d3d9.disassembler import line_at

        if text := line_at(self._shader, origin):
            return text
        self._texts = self._texts or dict(self.listing())  # it is a step of the preshader
        return self._texts.get(origin, "")

    def listing(self) -> list[tuple[int, str]]:
        from dxbc2wgsl.d3d9.disassembler import lines_of

        return lines_of(self._shader)

    def disassembly(self, rewritten_for: Options | None = None) -> str:
        if rewritten_for is not None:
            return super().disassembly(rewritten_for)
        return "\n".join([self._shader.profile(), *[text for _, text in self.listing()], ""])

    def summary(self) -> str:
        from dxbc2wgsl.dxbc.summary import summarize

        return summarize(self.program, self._shader.profile(), len(self._shader.statements))
