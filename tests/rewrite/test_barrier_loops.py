import pytest

from tests.support.rewriting import lines, rewritten


def test_the_tail_after_the_last_barrier_becomes_a_block():
    body = "loop; continuec_z r1.x; sync_g_t; nop; continuec_z r0.x; ineg r0.x, r0.x; endloop"
    assert rewritten(body, model="cs_5_0") == lines(
        """
        loop
          continuec_z r1.x; sync_g_t; nop
          switch l(0); default
            breakc_z r0.x; ineg r0.x, r0.x; break
          endswitch
        endloop
        """
    )


def test_a_break_in_the_tail_still_leaves_the_loop():
    body = "loop; sync_g_t; if_z r1.x; break; else; continue; endif; endloop"
    assert rewritten(body, model="cs_5_0") == lines(
        """
        loop
          sync_g_t
          switch l(0); default
            if_z r1.x; mov r2.x, l(-1); break; else; break; endif; break
          endswitch
          breakc_nz r2.x; mov r2.x, l(0)
        endloop
        mov r2.x, l(0)
        """
    )


@pytest.mark.parametrize(
    "body",
    [
        "sync_g_t; loop; continuec_z r0.x; nop; endloop; sync_g_t",
        "loop; sync_g_t; loop; continuec_z r0.x; breakc_z r0.y; endloop; endloop",
        "loop; sync_g; continuec_z r0.x; nop; endloop",
        "loop; sync_g_t; continuec_z r0.x; break; endloop",
    ],
)
def test_other_loops_are_left_alone(body):
    assert rewritten(body, model="cs_5_0") == lines(body)
