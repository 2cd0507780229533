"""A few seeded rounds of each target that tests/fuzz tries at length."""

import random
from collections import Counter

import pytest

from dxbc2wgsl import Error, ValidationError, validate
from tests.robustness.targets import TARGETS


def outcomes(name, rounds):
    """What each mutant gave, or the code of its error. Any other exception fails the test."""
    target, chooser = TARGETS[name](), random.Random(name)
    seeds = target.seeds()
    for _ in range(rounds):
        data = chooser.choice(seeds)
        for _ in range(chooser.randint(1, 2)):
            data = target.mutate(data, chooser)
        try:
            yield target.run(data)
        except Error as error:
            yield error.code


@pytest.mark.parametrize(
    ("name", "rounds"),
    [
        ("engines", 300),
        ("pipelines", 200),
        ("debug", 60),
        ("listings", 150),
        ("d3d9", 600),
        ("fx_2_0", 80),
    ],
)
def test_damage_raises_only_our_errors(name, rounds):
    kinds = Counter(each if isinstance(each, str) else "read" for each in outcomes(name, rounds))
    assert kinds["read"] >= rounds // 10
    assert "out-of-memory" not in kinds
    assert len(kinds) == 1 if name == "debug" else len(kinds) > 3  # names are never needed


def test_damaged_pipelines_that_link_are_valid():
    linked = [each[0] for each in outcomes("pipelines", 20) if not isinstance(each, str)]
    assert len(linked) >= 5
    for each in linked:
        try:
            validate(each, "dawn")
        except ValidationError as error:
            assert error.code == "adapter-too-limited", str(error)
