"""Notes which blobs really ran, so that a test can tell which opcodes never did."""

from pathlib import Path

EXECUTION = Path(__file__).parents[1] / "execution"
COVERAGE_TEST = "test_every_opcode_ran_or_is_refused"


class Recorder:
    """A backend that keeps each blob it has run."""

    def __init__(self, backend):
        self._backend = backend
        self.blobs = set()

    def dispatch(self, shader, **arguments):
        results = self._backend.dispatch(shader=shader, **arguments)
        self.blobs.add(shader)
        return results

    def draw(self, vertex=None, pixel=None, **arguments):
        results = self._backend.draw(vertex=vertex, pixel=pixel, **arguments)
        others = map(arguments.get, ("hull", "domain", "geometry"))
        self.blobs.update(blob for blob in (vertex, pixel, *others) if blob is not None)
        return results

    def __getattr__(self, name):
        return getattr(self._backend, name)


def _backend_of(item):
    return item.callspec.params.get("backend") if hasattr(item, "callspec") else None


def schedule_coverage_tests(config, collected, selected):
    """Runs the coverage test last on each backend, unless some execution tests were left out."""
    whole = set(EXECUTION.rglob("test_*.py")) <= {item.path for item in collected}
    left_out = {
        _backend_of(item)
        for item in set(collected) - set(selected)
        if EXECUTION in item.path.parents
    }
    for test in [item for item in selected if item.name.startswith(COVERAGE_TEST)]:
        peers = [at for at, item in enumerate(selected) if _backend_of(item) == _backend_of(test)]
        selected.remove(test)
        if whole and _backend_of(test) not in left_out:
            selected.insert(peers[-1], test)
        else:
            config.hook.pytest_deselected(items=[test])
