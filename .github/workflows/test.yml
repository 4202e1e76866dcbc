name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: make lint

  # The lowest versions that pyproject.toml allows.
  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: env -u CI make lowest

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11"}
          - {os: ubuntu-latest, python: "3.13"}
          - {os: macos-latest, python: "3.13"}
          - {os: windows-latest, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - name: Keep line endings as committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install fonts for Japanese and Korean names
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq fonts-noto-cjk
      - run: python -m pip install --constraint constraints.txt --editable '.[test]'
      - name: Download the public data
        run: |
          for name in putts field-goals brown-2005; do
            shrinkage evaluate --dataset "$name" --estimator mle > /dev/null
          done
      - name: Install Quarto
        run: shrinkage quarto --version
      # With CI set a skip is a failure, and here some tests must skip: one data file has no
      # download, and not every runner has Chromium on PATH.
      - run: env -u CI python -m pytest --numprocesses 2

  # A student's first hour: no checkout, no Quarto, and an awkward name for the home folder.
  first-run:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install, start a project and render it
        run: |
          home="$RUNNER_TEMP/José O'Brien"
          export SHRINKAGE_CACHE_DIR="$home/cache"
          python -m venv "$home/venv"
          scripts="$home/venv/bin"
          if [ "$RUNNER_OS" = Windows ]; then scripts="$home/venv/Scripts"; fi
          "$scripts/python" -m pip install .
          "$scripts/shrinkage" init "$home/my lab"
          cd "$home/my lab"
          "$scripts/shrinkage" quarto render
          test -s reports/report.pdf
          "$scripts/shrinkage" report --dataset simulated-seasons --out seasons
          test -s seasons/overview.pdf
