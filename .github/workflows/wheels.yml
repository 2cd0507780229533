# Builds what a release needs, so that installing it needs no compiler. It publishes nothing.
# The settings of cibuildwheel are in pyproject.toml.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  compiled:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: python -m pip install "cibuildwheel>=4.3,<5"
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v6
        with: { name: "wheels-${{ matrix.os }}", path: dist/*.whl, if-no-files-found: error }

  pure:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: python -m pip install build
      - name: Build the sdist, and from it the wheel for every other platform
        run: python -m build
        env: { DXBC2WGSL_PURE: "1" }
      - run: python -m pip install dist/*-py3-none-any.whl
      - run: python tests/smoke.py pure
      - uses: actions/upload-artifact@v6
        with: { name: pure-wheel-and-sdist, path: dist/*, if-no-files-found: error }
