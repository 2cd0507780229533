site_name: dxbc2wgsl
site_dir: build/site
strict: true
theme:
  name: readthedocs
hooks:
  - docs/site_files.py
watch: [README.md, CONTRIBUTING.md, CHANGELOG.md]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# These paths start from the repository's root: see docs/site_files.py.
nav:
  - Home: README.md
  - Guides:
      - docs/guides/preview.md
      - docs/guides/browser.md
      - docs/guides/unity.md
      - docs/guides/native.md
      - docs/guides/translate.md
      - docs/guides/python.md
      - docs/guides/ci.md
      - docs/guides/warnings.md
      - docs/guides/editing.md
      - docs/guides/running.md
  - Reference:
      - docs/glossary.md
      - docs/cli.md
      - docs/options.md
      - docs/codes.md
      - docs/api.md
      - docs/running.md
      - docs/ci.md
      - docs/engines.md
      - docs/d3d9.md
      - docs/bundles.md
      - docs/runtime.md
      - docs/materials.md
      - docs/header.md
      - docs/host.md
      - docs/stages.md
      - docs/textures.md
      - docs/semantics.md
      - docs/emulation.md
      - docs/support.md
      - docs/performance.md
  - The project:
      - docs/architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
