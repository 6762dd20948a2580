name: shakedown

on: [push, pull_request]

permissions:
  contents: read

env:
  # The git URL of shakedown, whose action the jobs use. It downloads that repository's release.
  SHAKEDOWN_GIT: ${{ vars.SHAKEDOWN_GIT }}

jobs:
  scenarios:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # With [1, 2, 3], three machines share the scenarios.
        shard: [1]
    steps:
      - uses: actions/checkout@v6
      - run: "{{build}}"
      - run: git clone --depth 1 "${SHAKEDOWN_GIT:?set this repository variable}" .shakedown-action
      - uses: ./.shakedown-action
        with:
          project: "{{project}}"
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          arguments: --no-build

  # Joins the shards' results into the artifact `shakedown-report`.
  report:
    needs: scenarios
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - run: git clone --depth 1 "${SHAKEDOWN_GIT:?set this repository variable}" .shakedown-action
      - uses: ./.shakedown-action
        with:
          command: merge
