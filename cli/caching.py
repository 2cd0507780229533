"""The cache on disk, for `build` and `check`."""

from contextlib import AbstractContextManager, nullcontext

import click

from dxbc2wgsl import Cache

cache_flag = click.option(
    "--cache/--no-cache",
    "use_cache",
    default=True,
    help="Reuse what earlier runs have done (on by default). DXBC2WGSL_CACHE_DIR moves the cache.",
)


def opened_cache(is_wanted: bool) -> AbstractContextManager[Cache | None]:
    return Cache() if is_wanted else nullcontext()
