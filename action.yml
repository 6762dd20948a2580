name: shakedown
description: Runs scenarios against ESP32 firmware on simulated boards, and keeps the report.

inputs:
  command:
    description: >-
      `run` runs the scenarios, `merge` joins the reports of a workflow's shards,
      and `install` only puts shakedown on the PATH.
    default: run
  project:
    description: The folder with wokwi.toml.
    default: .
  shard:
    description: K/N, to run the Kth of N shares of the scenarios.
    default: 1/1
  arguments:
    description: More arguments for `shakedown run`, with blanks between them.
    default: ""
  name:
    description: The report's artifact. A shard's is named NAME-shard-K.
    default: shakedown-report
  release:
    description: >-
      The URL of the folder with a release's archives, or `none` to build shakedown.
      Without it, the release of the action's own version is used if there is one.
    default: ""

outputs:
  report:
    description: The report's folder, which also holds junit.xml.
    value: ${{ steps.plan.outputs.report }}

runs:
  using: composite
  steps:
    - id: plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" plan
      env:
        COMMAND: ${{ inputs.command }}
        SHARD: ${{ inputs.shard }}
        NAME: ${{ inputs.name }}
        SHAKEDOWN_RELEASE: ${{ inputs.release }}
    - id: cached
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.tool }}
        key: ${{ steps.plan.outputs.key }}
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" install
      env:
        SHAKEDOWN_RELEASE: ${{ inputs.release }}
        # For an action that the runner has unpacked, and so has no git remote.
        SHAKEDOWN_REPOSITORY: ${{ github.action_repository && format('{0}/{1}', github.server_url, github.action_repository) || '' }}
    # Saved now, since a scenario that fails would keep it from being saved at the job's end.
    - if: steps.cached.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.tool }}
        key: ${{ steps.plan.outputs.key }}

    - if: inputs.command == 'run'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" run
      env:
        PROJECT: ${{ inputs.project }}
        SHARD: ${{ inputs.shard }}
        ARGUMENTS: ${{ inputs.arguments }}
        REPORT: ${{ steps.plan.outputs.report }}

    - if: inputs.command == 'merge'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.plan.outputs.report }}-shards
    - if: inputs.command == 'merge'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh" merge
      env:
        REPORT: ${{ steps.plan.outputs.report }}

    - if: ${{ !cancelled() && inputs.command != 'install' && steps.plan.outcome == 'success' }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.plan.outputs.artifact }}
        path: ${{ steps.plan.outputs.report }}
        overwrite: true
