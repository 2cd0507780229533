"""Every row of the opcode table is either run by some test or shown to be refused."""

import pytest

import dxbc2wgsl
from dxbc2wgsl.dxbc.opcodes import OPCODES
from dxbc2wgsl.dxbc.reader import read_program
from tests.support.assembler import assemble

# Each listing holds what WGSL has nothing for.
REFUSALS = {"abort": "cs_5_0\ndcl_thread_group 1, 1, 1\nabort\nret"}


def opcodes_in(blobs):
    return {step.opcode.name for blob in blobs for step in read_program(blob).instructions}


def refused_opcodes():
    return opcodes_in(map(assemble, REFUSALS.values())) - {"ret", "dcl_thread_group"}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_says_what_it_refuses(reason):
    with pytest.raises(dxbc2wgsl.UnsupportedError, match=f"(?i){reason}"):
        dxbc2wgsl.translate(assemble(REFUSALS[reason]))


def test_what_the_table_calls_refused_is_shown_to_be():
    assert {row.name for row in OPCODES if row.support == "refused"} <= refused_opcodes()


def test_every_opcode_ran_or_is_refused(backend):
    """Runs last on its backend, and only if all of tests/execution was selected."""
    covered = opcodes_in(backend.blobs) | refused_opcodes()
    assert [row.name for row in OPCODES if row.name not in covered] == []
