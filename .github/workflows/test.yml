name: test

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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: make lint

  test:
    name: ${{ matrix.os }}, Python ${{ matrix.python }} ${{ matrix.cpu }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.15", cpu: generic }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.13" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: pyproject.toml
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: web/package-lock.json
      - name: Compile the kernels for a processor without AVX
        if: matrix.cpu
        run: echo "NUMBA_CPU_NAME=${{ matrix.cpu }}" >> "$GITHUB_ENV"
      - run: python -m pip install --editable '.[dev]'
      - run: npm ci --no-audit --no-fund
        working-directory: web
      - run: python -m playwright install --with-deps chromium
      - run: python -m pytest -q

  install:
    name: the wheel on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install .
      - name: Render and export, away from the checkout
        working-directory: ${{ runner.temp }}
        run: |
          tyndall render hall --size 160x90 --spp 4 -o hall.png
          tyndall export hall --technique realtime --effort 0.05 -o site
          test -s hall.png
          test -s site/index.html
