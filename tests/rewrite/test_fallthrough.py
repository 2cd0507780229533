from tests.support.rewriting import lines, rewritten


def test_only_the_cases_that_run_on_are_joined():
    body = """
        switch r0.x
          case l(7); break
          case l(1); ineg r1.x, r1.x
          default; ineg r1.y, r1.y
          case l(2); ineg r1.z, r1.z; break
        endswitch
    """
    assert rewritten(body) == lines(
        """
        switch r0.x
          case l(7); break
          case l(1); default; case l(2)
          mov r2.x, l(1)
          ieq r3.x, r0.x, l(1); movc r2.x, r3.x, l(0), r2.x
          ieq r3.x, r0.x, l(2); movc r2.x, r3.x, l(2), r2.x
          uge r3.x, l(0), r2.x; if_nz r3.x; ineg r1.x, r1.x; endif
          uge r3.x, l(1), r2.x; if_nz r3.x; ineg r1.y, r1.y; endif
          ineg r1.z, r1.z; break
        endswitch
        """
    )


def test_a_long_chain_copies_no_code():
    cases = "".join(f"case l({n}); nop;" for n in range(500))
    result = rewritten(f"switch r0.x; {cases} endswitch")
    assert result.count("nop") == 500
    assert len(result) < 8 * 500
