"""From decoded tokens to a Program that does the same with DXBC's instructions."""

from typing import Any

from mypy_extensions import mypyc_attr

from dxbc2wgsl.d3d9 import buffers, device, tokens
from dxbc2wgsl.d3d9.arithmetic import translate_arithmetic
from dxbc2wgsl.d3d9.code import DEVICE, FLOATS, PARAMETERS, Code, masked
from dxbc2wgsl.d3d9.constant_table import read_constants
from dxbc2wgsl.d3d9.flow import FLOW, Flow
from dxbc2wgsl.d3d9.interface import Interface
from dxbc2wgsl.d3d9.precomputed import Precomputation
from dxbc2wgsl.d3d9.registers import Registers
from dxbc2wgsl.d3d9.samplers import Samplers
from dxbc2wgsl.d3d9.texture_stages import TextureStages
from dxbc2wgsl.d3d9.tokens import Statement, Tokens, file_of, register
from dxbc2wgsl.datatypes import Member
from dxbc2wgsl.dxbc import instructions as dxbc
from dxbc2wgsl.dxbc.instructions import Instruction
from dxbc2wgsl.dxbc.program import Program
from dxbc2wgsl.options import Options


@mypyc_attr(acyclic=True)
class Reader:
    """Builds the Program. From an effect, `names` has names by register and `stored` pass state."""

    def __init__(
        self, shader: Tokens, options: Options, names: dict[str, str], stored: dict[str, Any]
    ) -> None:
        self._shader = shader
        self._options = options
        self._stored = stored
        self._constants = read_constants(shader.blob, shader.comments)
        self._preshader = buffers.preshader_of(shader)
        stage = dxbc.PIXEL if shader.is_pixel else dxbc.VERTEX
        self._code = code = Code(Program(stage, shader.major, shader.minor))
        self._interface = Interface(shader, code, options)
        self._registers = Registers(shader, code, self._interface)
        self._samplers = Samplers(code, self._constants, options, names, stored)
        self._flow = Flow(self._registers)
        self._stages: TextureStages | None = None
        if shader.is_pixel and shader.major == 1:
            self._stages = TextureStages(self._registers, self._samplers)
        self._indexes_parameters = False

    def program(self, variables: list[Member]) -> Program:
        """Translates the shader. If it names no c#, `variables` from an effect's pass name them."""
        code, statements = self._code, self._shader.statements
        if self._preshader is not None:
            precomputation = Precomputation(self._preshader, self._registers)
            precomputation.translate()
            self._indexes_parameters = precomputation.is_indexed
        for statement in statements:  # a definition holds from the start, wherever it stands
            if statement.is_declaration():
                code.start(statement.offset)
                self._declare(statement)
        for at, statement in enumerate(statements):
            if statement.is_declaration():
                continue
            code.start(statement.offset)
            self._registers.statement = statement
            if self._stages is not None:
                is_first = at + 1 < len(statements) and statements[at + 1].is_paired
                self._registers.is_first_of_pair = is_first
            if not translate_arithmetic(self._registers):
                self._translate(statement)
        code.start(self._shader.end)
        self._registers.finish_pair()
        self._flow.end_routine()
        ending = self._ending()
        self._define_buffers(variables)
        code.finish(self._flow.exits, ending)
        return code.program

    def _declare(self, statement: Statement) -> None:
        file = file_of(statement.destination)
        if statement.words:
            self._registers.define(statement)
        elif file == tokens.SAMPLER:
            self._samplers.declare(statement)
        elif file != tokens.MISCELLANEOUS:
            self._interface.declare(statement)

    def _translate(self, statement: Statement) -> None:
        registers, name = self._registers, statement.name
        if name.startswith("texld") and statement.count > 1:
            others = [registers.source(at) for at in range(statement.count) if at != 1]
            registers.result("mov", self._samplers.load(statement, others))
        elif name in FLOW:
            self._flow.translate(statement)
        elif name == "nop" or name == "phase":
            pass
        elif self._stages is not None:
            self._stages.translate(statement)
        else:
            message = f"{self._shader.profile()} has no instruction `{name}`"
            raise self._code.malformed("bad-instruction", message)

    def _ending(self) -> list[Instruction]:
        """The code that stores the outputs. It comes last, as a subroutine may write a new one."""
        code = self._code
        ending: list[Instruction] = []
        code.into = ending
        if self._stages is not None:
            color = self._interface.output(register(tokens.TARGET, 0))
            code.emit("mov", masked(color, 15), self._registers.place(register(tokens.TEMP, 0)))
        device.apply_state(self._registers, self._options, self._stored)
        self._interface.store_outputs()
        return ending

    def _define_buffers(self, given: list[Member]) -> None:
        code = self._code
        for buffer, rows in enumerate(code.rows):
            if not rows:
                continue
            is_indexed = False
            if buffer == DEVICE:
                variables = [each for each in device.VARIABLES if each.offset < 16 * rows]
            elif buffer == PARAMETERS and self._preshader is not None:
                variables = buffers.variables_of(self._preshader.inputs, "c", set())
                is_indexed = self._indexes_parameters
            elif buffer == FLOATS:
                indexed = self._registers.indexed
                variables = buffers.variables_of(self._constants, "c", indexed) or given
                is_indexed = bool(indexed)
            else:
                variables = buffers.variables_of(
                    self._constants, "cib"[buffer], self._stepped(buffer)
                )
            if is_indexed:
                ends = [each.register + each.rows for each in self._constants if each.file == "c"]
                rows = code.rows[buffer] = max([int(rows), *(ends if buffer == FLOATS else [])])
            buffers.define_buffer(code.program, buffer, rows, variables, is_indexed)

    def _stepped(self, buffer: int) -> set[int]:
        return self._flow.stepped if "cib"[buffer] == "i" else set()
