"""Subroutines share every register with their caller, and `ret` leaves only the subroutine."""

from tests.support.fixtures import load
from tests.support.kernels import assert_words, sweep, words


def test_calls_nest_and_share_registers(backend):
    body = """
        call l0
        mov r0.zw, r0.wwwz
        callc_nz r0.x, l0
        callc_z r0.y, l1
        out r0.xyzw
        ret
        label l1
        iadd r0.z, r0.z, r0.z
        ret
        label l0
        iadd r0.z, r0.z, r0.y
        call l1
    """

    def expected(x, y, z, w):
        z, w = w, (z + y) * 2
        z = (z + y) * 2 if x else z
        return x, y, z if y else z * 2, w

    sweep(backend, body, expected)


def test_a_return_from_inside_branches(backend):
    body = """
        call l0
        iadd r0.w, r0.w, l(1)
        out r0.xyzw
        ret
        label l0
        retc_z r0.x
        iadd r0.z, r0.z, l(100)
        if_nz r0.y
          ieq r1.x, r0.x, r0.y
          if_nz r1.x
            mov r0.w, l(0)
            ret
          endif
          iadd r0.z, r0.z, l(1000)
        endif
        iadd r0.z, r0.z, l(10000)
    """

    def expected(x, y, z, w):
        if x == 0 or x == y:
            return (x, y, z + 100, 1) if x else (x, y, z, w + 1)
        return x, y, z + 10100 + 1000 * (y != 0), w + 1

    sweep(backend, body, expected)


def test_a_return_from_a_switch_in_loops_of_a_subroutine_called_in_a_loop(backend):
    body = """
        mov r1.xyzw, l(0, 0, 0, 0)
        loop
          call l0
          iadd r1.w, r1.w, l(1)
          ult r2.x, r1.w, l(3)
          continuec_nz r2.x
          break
        endloop
        out r1.xyzw
        ret
        label l0
        mov r1.x, l(0)
        loop
          mov r1.y, l(0)
          loop
            switch r1.y
              case l(2)
              ieq r2.x, r1.x, r0.x
              retc_nz r2.x
              break
              default
              break
            endswitch
            iadd r1.z, r1.z, l(1)
            iadd r1.y, r1.y, l(1)
            uge r2.x, r1.y, r0.y
            breakc_nz r2.x
          endloop
          iadd r1.x, r1.x, l(1)
          uge r2.x, r1.x, l(4)
          breakc_nz r2.x
        endloop
        iadd r1.z, r1.z, l(1000)
    """

    def expected(x, y, z, w):
        if y > 2 and x < 4:
            return x, 2, 3 * (x * y + 2), 3
        return 4, max(y, 1), 3 * (4 * max(y, 1) + 1000), 3

    sweep(backend, body, expected)


def test_a_return_from_an_inner_subroutine_does_not_leave_the_outer_one(backend):
    body = """
        call l0
        out r0.xyzw
        ret
        label l0
        call l1
        iadd r0.z, r0.z, l(100)
        retc_z r0.y
        call l1
        iadd r0.z, r0.z, l(1000)
        ret
        label l1
        retc_z r0.x
        iadd r0.x, r0.x, l(-1)
        iadd r0.w, r0.w, l(1)
    """

    def expected(x, y, z, w):
        steps = min(x, 2 if y else 1)
        return x - steps, y, z + (1100 if y else 100), w + steps

    sweep(backend, body, expected)


def test_a_switch_that_the_compiler_turned_into_calls(backend):
    values = words([[n % 5, n] for n in range(16)])
    results = backend.dispatch(
        shader=load("flow/call_switch"), resources={"u0": values}, groups=(1, 1, 1)
    )
    expected = [
        [kind, [n * 3, n + 100, n * (n - 1) // 2, 7, 7][kind] + 1] for kind, n in values.tolist()
    ]
    assert_words(results["u0"], expected)
