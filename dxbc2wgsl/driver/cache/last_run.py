"""Records all that a run read and wrote, so that the next is skipped if none of it has changed."""

import os
from collections.abc import Callable

from dxbc2wgsl.driver.batch import Batch
from dxbc2wgsl.driver.cache import content_digest, is_lasting, load, reader_versions
from dxbc2wgsl.driver.cache.keys import digest_of, file_status, key_of
from dxbc2wgsl.driver.units import Report
from dxbc2wgsl.engines.inputs import InputFile
from dxbc2wgsl.files.pickles import dump

# For each file or folder that a run wrote, what changes whenever it is written to.
Snapshot = dict[str, object]


def snapshot(paths: list[str]) -> Snapshot:
    state: Snapshot = {}
    for path in paths:
        try:
            with os.scandir(path) as entries:
                state[path] = {each.name: file_status(each) for each in entries}
        except OSError:
            state[path] = file_status(path)
    return state


def unless_done(batch: Batch, sink: object, run: Callable[[], tuple[Report, Snapshot]]) -> Report:
    """`sink` stands for all that the run depends on besides the batch."""
    if not (batch.cache and (identity := batch.workers.identity)):
        return run()[0]
    store, config = batch.cache.store, batch.config
    listed = {name: dict(stages) for name, stages in config.programs.items()}
    # A config's programs may name files that are not among the inputs.
    paths = {
        InputFile.parse(each)[0].path for stages in listed.values() for each in stages.values()
    }
    others = [(os.path.realpath(path), content_digest(path, store)) for path in sorted(paths)]
    configs = dict.fromkeys(config.nearest(file.path) for file in batch.files)
    key = digest_of(
        (identity, reader_versions(), os.getcwd(), sink, batch.selection, batch.report.files),
        (batch.files, listed, others, [(each.path, sorted(each.headers)) for each in configs]),
    )
    if record := load(store.get(key)):
        report, inputs, options, outputs = record
        if (
            outputs == snapshot(list(outputs))
            and all(content_digest(path, store) == each for path, each in inputs.items())
            and all(key_of(config.options_for(name)) == each for name, each in options.items())
        ):
            assert isinstance(report, Report)
            report.written = report.removed = 0
            batch.progress(report)
            return report
    report, outputs = run()
    if all(batch.digests.values()) and all(is_lasting(each.error) for each in report.verdicts):
        options = {name: key_of(each) for name, each in batch.options_used.items()}
        store.put(key, dump((report, batch.digests, options, outputs)))
    return report
