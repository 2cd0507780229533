"""Takes input files through the translator, in order, whether there is one shader or a million."""

import itertools
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import Any

import click

import dxbc2wgsl
from dxbc2wgsl import EmbeddedShader, Error, InputFile, Options, Shader, ShaderWarning

from .common import counted, printable, progress_bar
from .flags import OptionFlags, unmatched_keys
from .inputs import Found, find_shaders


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

    def results(self) -> Generator[tuple[Found, Shader | Error], None, None]:
        numbered, ahead = itertools.tee(self._find())
        jobs = (
            (found.content, self._plan or self._options_for(found))
            for _, found in ahead
            if isinstance(found.content, EmbeddedShader)
        )
        with self._progress as progress, closing(self._run(jobs)) as results:
            for number, found in numbered:
                progress(number)
                yield found, found.content if isinstance(found.content, Error) else next(results)
            next(results, None)  # the warnings come when the jobs have run out
            progress(len(self._files))

    def _find(self) -> Iterator[tuple[int, Found]]:
        for number, file in enumerate(self._files):
            empty = True
            for found in find_shaders(file):
                empty = False
                if self._is_excluded(found):
                    self.excluded += 1
                else:
                    yield number, found
            self.skipped += empty

    def _run(
        self, jobs: Iterator[tuple[EmbeddedShader, Options]]
    ) -> Generator[Shader | Error, None, None]:
        first = list(itertools.islice(jobs, 2))
        if len(first) == 1:  # starting workers would take longer than the work
            self.warnings += unmatched_keys(first)
            yield _translate_here(*first[0], self._validator)
        else:
            yield from dxbc2wgsl.translate_many(
                itertools.chain(first, jobs),
                validator=self._validator,
                workers=self._jobs,
                on_warning=self.warnings.append,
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
