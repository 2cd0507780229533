"""An open if, loop or switch: the registers' state on each edge, and the phis made of it."""

from dxbc2wgsl.ir import operations as ops
from dxbc2wgsl.ir.nodes import COMPONENTS, Block, Lane, Phi, is_mask
from dxbc2wgsl.lift.builder import Lifter
from dxbc2wgsl.lift.regions import Region


def link(source: Block, target: Block) -> None:
    target.predecessors.append(source.index)


def _feed(source: Block, target: Block) -> None:
    source.target = target.index
    source.edge = len(target.predecessors)
    link(source, target)


class Construct:
    def __init__(self, builder: Lifter, region: Region) -> None:
        self._builder = builder
        self.origin = region.opener.offset
        self.kind = region.opener.opcode.name
        self.opener = builder.block
        self.header = builder.block  # of a loop
        self.has_alternative = False  # an else, or a default
        self.selectors: set[int] = set()
        self._places: list[int] = []  # in the register file, of the lanes that it writes
        self._families: list[int] = []
        for register in sorted(region.written):
            masks = region.written[register]
            for component in COMPONENTS[masks & 15]:
                self._places.append(4 * register + component)
                self._families.append(register if masks >> 4 >> component & 1 else -1)
        self._entry = self._state()
        self.exits: list[Block] = []
        self._exit_states: list[list[Lane]] = []

    def _state(self) -> list[Lane]:
        registers = self._builder.registers
        return [registers[place] for place in self._places]

    def restore_entry_state(self) -> None:
        registers = self._builder.registers
        for at, place in enumerate(self._places):
            registers[place] = self._entry[at]

    def _phi(self, block: Block, at: int, sources: list[list[Lane]]) -> Phi:
        phi = Phi(self._builder.module.next_number(), sources, self._families[at])
        phi.block, phi.origin = block.index, self.origin
        lane = Lane(phi, 0)
        if not block.phis:
            block.phis, block.phi_lanes = [], []
        block.phis.append(phi)
        block.phi_lanes.append(lane)
        self._builder.registers[self._places[at]] = lane
        return phi

    def enter_loop(self, header: Block) -> None:
        self.header = header
        _feed(self.opener, header)
        for at, lane in enumerate(self._entry):
            self._phi(header, at, [[lane]])

    def repeat(self) -> None:
        """Adds an edge from the current block to the loop's header."""
        _feed(self._builder.block, self.header)
        for at, lane in enumerate(self._state()):
            self.header.phis[at].sources.append([lane])

    def leave(self) -> None:
        """Adds an edge from the current block to what follows the construct."""
        self.exits.append(self._builder.block)
        self._exit_states.append(self._state())

    def bypass(self) -> None:
        self.exits.append(self.opener)
        self._exit_states.append(self._entry)

    def join(self, block: Block) -> None:
        self.opener.join = block.index
        for source in self.exits:
            _feed(source, block)
        states = self._exit_states
        if not states:
            self.restore_entry_state()
            return
        for at, place in enumerate(self._places):
            first = states[0][at]
            needs_phi = not self._is_visible_after(first)
            for state in states:
                needs_phi = needs_phi or state[at] is not first
            if needs_phi:
                lanes = [state[at] for state in states]
                self._phi(block, at, [[lane] for lane in lanes]).is_mask = is_mask(lanes)
            else:
                self._builder.registers[place] = first

    def _is_visible_after(self, lane: Lane) -> bool:
        """A loop's variables are declared ahead of it, and keep their values when it breaks."""
        value = lane.value
        return value.block <= self.opener.index or (
            value.block == self.header.index and value.op is ops.PHI
        )
