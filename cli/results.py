"""Takes input files through the translator, in order, whether there is one shader or a million."""

from __future__ import annotations

import itertools
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

import dxbc2wgsl
from dxbc2wgsl import EmbeddedShader, Error, InputFile, Options, Shader, ShaderWarning

from . import interrupts
from .common import counted, printable, progress_bar
from .flags import OptionFlags, unmatched_keys
from .inputs import Found, find_shaders

if TYPE_CHECKING:
    from dxbc2wgsl import Cache

    from .delegation import Delegation, Prepared, Task

_UNREAD = EmbeddedShader(b"", "", 0)  # stands for a shader that only a worker has seen


class Translation:
    """Iterates over each shader found, with what became of it."""

    def __init__(
        self,
        files: Sequence[InputFile],
        flags: OptionFlags,
        validator: Any,
        jobs: int | None,
        exclude: Sequence[str],
        quiet: bool,
    ) -> None:
        self._selection = selection = dxbc2wgsl.Selection(exclude=exclude) if exclude else None
        self._all_files = files
        self._files = [file for file in files if not (selection and selection.excludes(file))]
        self.excluded = len(files) - len(self._files)
        self._flags = flags
        self._validator = validator
        self._jobs = jobs
        self._progress = progress_bar(len(self._files), not quiet)
        self._plan: Options | None = None
        self.skipped = 0
        self.warnings: list[ShaderWarning] = []  # about the whole run, once it is over
        for file in self._files:
            flags.config_for(file.path)  # a wrong config stops the run before it writes anything

    def inputs(self) -> list[str]:
        """The configs, and the files that should hold shaders: a folder may hold old outputs."""
        return [
            *self._flags.config_paths,
            *(file.path for file in self._all_files if file.expected),
        ]

    def share_bindings(self) -> None:
        """Makes one plan for every shader, with a pass of its own over the inputs."""
        first = next(self._shaders(), None)
        options = first and self._options_for(first[0])

        def checked() -> Iterator[EmbeddedShader]:
            for found, shader in self._shaders():
                if first and self._options_for(found) != options:
                    raise click.UsageError(
                        f"The config gives {first[0].name} and {found.name} "
                        "different options, so they cannot share bindings. Translate them apart."
                    )
                yield shader

        self._plan = dxbc2wgsl.plan_bindings(checked(), options)

    def _shaders(self) -> Iterator[tuple[Found, EmbeddedShader]]:
        for found in (each for file in self._files for each in find_shaders(file)):
            if isinstance(found.content, EmbeddedShader) and not self._is_excluded(found):
                yield found, found.content

    def _is_excluded(self, found: Found) -> bool:
        return self._selection is not None and found.is_excluded(self._selection)

    def _options_for(self, found: Found) -> Options:
        """A shader that several programs use takes the options of the first."""
        programs = found.content.programs if isinstance(found.content, EmbeddedShader) else ()
        name = programs[0] if programs else found.label or ""
        return self._flags.options_for(found.file.reference(name))

    def results(
        self, cache: Cache | None = None, delegation: Delegation | None = None
    ) -> Generator[tuple[Found, Any], None, None]:
        """Each is a Shader or an Error, or with a delegation also a `Prepared`."""
        numbered, ahead = itertools.tee(self._find(cache, delegation))
        jobs = (
            task.run if task else (found.content, self._plan or self._options_for(found))
            for _, found, task in ahead
            if isinstance(found.content, EmbeddedShader)
        )
        try:
            with self._progress as progress, closing(self._run(jobs, cache)) as results:
                for number, found, task in numbered:
                    progress(number)
                    result = found.content if isinstance(found.content, Error) else next(results)
                    yield from self.here(found.file) if result is None else [(found, result)]
                    if task:
                        interrupts.remove_temporaries(task.temporaries)
                next(results, None)  # the warnings come when the jobs have run out
                progress(len(self._files))
        finally:
            interrupts.remove_temporaries(interrupts.temporary_files)

    def here(self, file: InputFile) -> Iterator[tuple[Found, Shader | Error]]:
        """Does in this process a file that a worker could not."""
        for found in self._in_file(file, None):
            if isinstance(found.content, Error):
                yield found, found.content
            else:
                yield found, _translate_here(found.content, self._options_for(found), None)

    def _find(
        self, cache: Cache | None, delegation: Delegation | None
    ) -> Iterator[tuple[int, Found, Task | None]]:
        for number, file in enumerate(self._files):
            if delegation and (task := delegation.task(file, self._flags.options_for)):
                yield number, Found(file, None, _UNREAD), task
            else:
                yield from ((number, found, None) for found in self._in_file(file, cache))

    def _in_file(self, file: InputFile, cache: Cache | None) -> Iterator[Found]:
        empty = True
        for found in find_shaders(file, cache):
            empty = False
            if self._is_excluded(found):
                self.excluded += 1
            else:
                yield found
        self.skipped += empty

    def _run(
        self, jobs: Iterator[Any], cache: Cache | None
    ) -> Generator[Shader | Error | Prepared | None, None, None]:
        first = list(itertools.islice(jobs, 2))
        if len(first) == 1 and not callable(first[0]):  # workers would take longer to start
            self.warnings += unmatched_keys(first)
            blob, options = first[0]
            yield _translate_here(blob, options, self._validator)
        else:
            yield from dxbc2wgsl.translate_many(
                itertools.chain(first, jobs),
                validator=self._validator,
                workers=self._jobs,
                on_warning=self.warnings.append,
                cache=cache,
            )


def _translate_here(blob: EmbeddedShader, options: Options, validator: Any) -> Shader | Error:
    try:
        shader = dxbc2wgsl.translate(blob, options)
        if validator:
            dxbc2wgsl.validate(shader, validator)
    except Error as error:
        if error.code == "no-validator":
            raise
        return error
    except MemoryError:
        return Error("out-of-memory", "There is not enough memory to translate this shader.")
    except Exception as error:  # as in a worker, so that reports are still written
        return Error("internal-error", f"{error!r}. Please report this with the shader.")
    return shader


def skipped_note(skipped: int) -> str:
    return f" Skipped {counted(skipped, 'file')} with no shader." if skipped else ""


def nothing_found(paths: Sequence[str], excluded: int = 0) -> Error:
    but = ", but for those that --only or --exclude leaves out" if excluded else ""
    return Error("no-shaders", f"No shader was found in {', '.join(map(printable, paths))}{but}.")
