"""Lays the MkDocs site out like the repository, so that the same links work in both.

The site gets the README and the other pages, and every file that one of them links to.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    linked = [
        (page.parent / link).resolve()
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)\)", page.read_text("utf-8"))
    ]
    paths = sorted({path.relative_to(ROOT) for path in pages + linked if path.is_file()})
    ours = [
        File(str(each), str(ROOT), config.site_dir, config.use_directory_urls) for each in paths
    ]
    theme = [file for file in files if file.src_dir != config.docs_dir]
    return Files(theme + ours)
