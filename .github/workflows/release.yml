# A tag such as v0.1.0 makes a draft release, once each system's archive and wheel have passed the examples.
name: release

on:
  push:
    tags: ["v*"]
  # Does all but the release itself.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  firmware:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - if: github.ref_type == 'tag'
        name: The tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo xtask firmware tally
      - run: cargo build --release
        working-directory: examples/hello
      - uses: actions/upload-artifact@v7
        with:
          name: firmware
          path: |
            build/tally.elf
            examples/hello/target/*/release/hello

  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    # An old Linux, so that the program needs no newer C library than users have: glibc 2.31.
    container: ${{ startsWith(matrix.runner, 'ubuntu') && 'rust:1.95-bullseye' || '' }}
    steps:
      - uses: actions/checkout@v6
      - run: cargo build --locked --release --package shakedown
      - run: |
          program=target/release/shakedown
          [ "$RUNNER_OS" != Windows ] || program=$program.exe
          bash packaging/archive.sh "$program" "$RUNNER_OS-$RUNNER_ARCH" dist
          cargo xtask licences "dist/THIRD-PARTY-$RUNNER_OS-$RUNNER_ARCH.txt"
      # With cargo, since the old Linux has no pip.
      - run: cargo install --locked --no-default-features --version ^1 maturin
      - run: maturin build --release --locked --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: archive-${{ matrix.runner }}
          path: dist

  # Each archive, as a user's workflow would get it: through the action.
  try:
    needs: [firmware, build]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
        shard: [1, 2]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { name: firmware }
      - uses: actions/download-artifact@v8
        with:
          name: archive-${{ matrix.runner }}
          path: dist
      - id: dist
        working-directory: dist
        run: |
          { sha256sum ./*.tar.gz || shasum -a 256 ./*.tar.gz; } >SHA256SUMS
          folder=$(pwd -W 2>/dev/null || pwd)
          echo "url=file:///${folder#/}" >>"$GITHUB_OUTPUT"
      - uses: ./
        with:
          release: ${{ steps.dist.outputs.url }}
          project: examples/hello
          shard: ${{ matrix.shard }}/2
          arguments: --no-build
          name: report-${{ matrix.runner }}
      - run: shakedown run --no-build --project examples/tally

  # Each wheel, as pip installs it: the command, and the plugin that pytest finds.
  try-wheel:
    needs: [firmware, build]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.x" }
      - uses: actions/download-artifact@v8
        with: { name: firmware }
      - uses: actions/download-artifact@v8
        with:
          name: archive-${{ matrix.runner }}
          path: dist
      - run: python -m pip install dist/*.whl pytest
      - run: shakedown run --no-build --project examples/tally
      - run: |
          python -m pytest --version --version >plugins.txt 2>&1
          grep -F shakedown- plugins.txt
        working-directory: ${{ runner.temp }}

  report:
    needs: try
    if: ${{ !cancelled() && needs.try.result != 'skipped' }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { name: archive-ubuntu-24.04, path: dist }
      - run: cd dist && sha256sum ./*.tar.gz >SHA256SUMS
      - uses: ./
        with:
          release: file://${{ github.workspace }}/dist
          command: merge
          name: report-${{ matrix.runner }}

  release:
    needs: [try, try-wheel, report]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { pattern: archive-*, merge-multiple: true }
      - run: |
          sha256sum shakedown-*.tar.gz shakedown-*.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
