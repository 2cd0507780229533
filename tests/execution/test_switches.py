from tests.support.arithmetic import ONES, SIGN
from tests.support.kernels import assert_words, run_kernel, sweep


def test_empty_cases_share_a_body_even_with_the_default(backend):
    body = """
        switch r0.x
          case l(0)
          default
          case l(3)
          iadd r0.z, r0.z, l(100)
          break
          case l(1)
          case l(4)
          mov r0.zw, r0.wwwz
          break
          case l(5)
          break
        endswitch
        out r0.xyzw
    """

    def expected(x, y, z, w):
        return (x, y, w, z) if x in (1, 4) else (x, y, z + 100 * (x != 5), w)

    sweep(backend, body, expected)


def test_without_a_default_other_values_skip_the_switch(backend):
    body = """
        switch r0.x
          case l(-1)
          mov r0.y, l(1)
          break
          case l(0x80000000)
          mov r0.y, l(2)
          break
          case l(0x7fffffff)
          mov r0.y, l(3)
          break
        endswitch
        imax r1.x, r0.x, l(-5)
        switch r1.x
          case l(-5)
          mov r0.z, l(4)
          break
        endswitch
        switch r0.x
        endswitch
        out r0.yzyz
    """
    outputs = run_kernel(backend, body, [[x, 9, 8, 0] for x in (ONES, SIGN, SIGN - 1, 0)])
    assert_words(outputs[:, 0, :2], [[1, 8], [2, 4], [3, 8], [9, 8]])


def test_fallthrough_with_code(backend):
    body = """
        switch r0.x
          case l(0)
          imad r0.z, r0.z, l(10), l(1)
          case l(1)
          imad r0.z, r0.z, l(10), l(2)
          breakc_z r0.y
          default
          imad r0.z, r0.z, l(10), l(3)
          mov r0.zw, r0.wwwz
          case l(2)
          imad r0.z, r0.z, l(10), l(4)
          break
          case l(3)
          imad r0.z, r0.z, l(10), l(5)
        endswitch
        out r0.xyzw
    """

    def expected(x, y, z, w):
        if x == 3:
            return x, y, z * 10 + 5, w
        if x == 0:
            z = z * 10 + 1
        if x <= 1:
            z = z * 10 + 2
            if y == 0:
                return x, y, z, w
        if x != 2:
            z, w = w, z * 10 + 3
        return x, y, z * 10 + 4, w

    sweep(backend, body, expected)


def test_break_leaves_the_switch_and_continue_goes_to_the_loop(backend):
    body = """
        mov r1.xyzw, l(0, 0, 0, 0)
        loop
          uge r2.x, r1.x, r0.x
          breakc_nz r2.x
          iadd r1.x, r1.x, l(1)
          switch r1.x
            case l(1)
            continue
            case l(2)
            continuec_nz r0.y
            iadd r1.y, r1.y, l(1)
            break
            case l(3)
            loop
              iadd r1.z, r1.z, l(1)
              uge r2.x, r1.z, r0.y
              breakc_nz r2.x
            endloop
            switch r0.y
              case l(4)
              continue
              default
              break
            endswitch
            iadd r1.y, r1.y, l(10)
            break
          endswitch
          iadd r1.w, r1.w, r1.x
        endloop
        out r1.xyzw
    """

    def expected(x, y, z, w):
        finished = [i for i in range(2, x + 1) if not (i == 2 and y or i == 3 and y == 4)]
        return x, (2 in finished) + 10 * (3 in finished), max(y, 1) * (x >= 3), sum(finished)

    sweep(backend, body, expected)


def test_a_return_inside_a_case(backend):
    body = """
        switch r0.x
          case l(2)
          out[0] r0.wzyx
          ret
          default
          if_z r0.y
            break
          endif
          mov r0.w, l(0)
          break
        endswitch
        out[0] r0.xyzw
    """
    sweep(backend, body, lambda x, y, z, w: (w, z, y, x) if x == 2 else (x, y, z, 0 if y else w))
