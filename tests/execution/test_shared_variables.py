"""A merge may take over the variable that it starts as, but in these the old value is needed."""

from tests.support.kernels import sweep

# r1.x becomes a variable, which holds `start(x)`.
VARIABLE = """
    mov r1.xyzw, l(3, 0, 0, 0)
    if_nz r0.x
      iadd r1.x, r0.x, l(10)
    endif
"""


def start(x):
    return x + 10 if x else 3


def test_a_variable_that_is_read_after_a_branch_changed_its_copy(backend):
    body = f"""{VARIABLE}
        mov r1.y, r1.x
        if_nz r0.y
          iadd r1.y, r1.y, r0.y
        endif
        out r1.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (start(x), start(x) + y, 0, 0))


def test_two_copies_that_one_branch_changes(backend):
    body = f"""{VARIABLE}
        mov r1.y, r1.x
        if_nz r0.y
          iadd r1.x, r1.x, l(1)
          iadd r1.y, r1.y, l(2)
        endif
        out r1.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (start(x) + bool(y), start(x) + 2 * bool(y), 0, 0))


def test_the_end_of_a_branch_reads_the_old_value_beside_setting_the_new(backend):
    body = f"""{VARIABLE}
        if_nz r0.y
          iadd r1.y, r1.x, l(100)
          iadd r1.x, r1.x, l(1)
        endif
        out r1.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (start(x) + bool(y), (start(x) + 100) * bool(y), 0, 0))


def test_a_variable_from_before_a_loop_that_each_round_starts_from(backend):
    body = f"""{VARIABLE}
        loop
          uge r2.y, r1.w, l(3)
          breakc_nz r2.y
          mov r2.x, r1.x
          if_nz r0.y
            iadd r2.x, r2.x, l(1)
          endif
          iadd r1.y, r1.y, r2.x
          iadd r1.w, r1.w, l(1)
        endloop
        out r1.yyyy
    """
    sweep(backend, body, lambda x, y, z, w: (3 * (start(x) + bool(y)),) * 4)


def leaving_by(jump):
    """r1.x sums what a branch makes of it, in each round that `jump` lets reach the end."""
    return f"""
        mov r1.xyzw, l(1, 0, 0, 0)
        loop
          uge r2.y, r1.w, l(4)
          breakc_nz r2.y
          iadd r1.w, r1.w, l(1)
          mov r2.x, r1.x
          if_nz r0.y
            iadd r2.x, r2.x, r0.y
          endif
          ieq r2.y, r1.w, r0.x
          {jump} r2.y
          mov r1.x, r2.x
        endloop
        out r1.xxxx
    """


def test_a_break_that_leaves_with_the_old_value(backend):
    def expected(x, y, z, w):
        return (1 + y * (x - 1 if 1 <= x <= 4 else 4),) * 4

    sweep(backend, leaving_by("breakc_nz"), expected)


def test_a_continue_that_keeps_the_old_value(backend):
    sweep(
        backend, leaving_by("continuec_nz"), lambda x, y, z, w: (1 + y * (4 - (1 <= x <= 4)),) * 4
    )


def test_a_case_that_leaves_with_the_old_value(backend):
    body = f"""{VARIABLE}
        switch r0.z
          default
          mov r2.x, r1.x
          if_nz r0.y
            iadd r2.x, r2.x, l(1)
          endif
          ieq r2.y, r0.y, l(2)
          breakc_nz r2.y
          mov r1.x, r2.x
          break
        endswitch
        out r1.xxxx
    """
    sweep(backend, body, lambda x, y, z, w: (start(x) + (y not in (0, 2)),) * 4)
