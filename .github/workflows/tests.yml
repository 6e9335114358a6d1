# Runs the README's commands for a checkout. They need no data and no secrets, so they also run for
# a pull request from a fork. `.ci/run` adds the linters and the tests on real streams.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  rust:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: cargo run --release -- run experiments/quickstart.toml
      - run: cargo test

  python:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install ".[test]"
      - run: pytest
