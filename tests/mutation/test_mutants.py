"""Trying the mutants takes minutes. This only keeps them in step with the source."""

from tests.mutation.mutants import MUTANTS
from tests.mutation.run import ROOT, is_stale


def test_every_mutant_still_applies_and_has_its_tests():
    assert [each.name for each in MUTANTS if is_stale(ROOT, each)] == []
    assert [each.name for each in MUTANTS if not (ROOT / "tests" / each.tests).exists()] == []
