#!/usr/bin/env bash
# The steps of the GitHub Action. Its inputs arrive as variables, so no shell reads them as code.
set -euo pipefail

installer=$(dirname "$0")/install.sh
tool=$RUNNER_TEMP/shakedown-tool

fail() {
    echo "::error::$1"
    exit 1
}

plan() {
    local artifact fingerprint
    [[ $SHARD =~ ^[0-9]+/[0-9]+$ ]] || fail "the input shard is K/N, such as 2/4"
    [[ $NAME =~ ^[[:alnum:]._-]+$ ]] || fail "the input name has only letters, digits and . _ -"
    case $COMMAND in
        run) artifact=$NAME-shard-${SHARD%/*} ;;
        merge | install) artifact=$NAME ;;
        *) fail "the input command is run, merge or install" ;;
    esac
    fingerprint=$(bash "$installer" --key)
    {
        echo "tool=$tool"
        echo "key=shakedown-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$fingerprint"
        echo "artifact=$artifact"
        echo "report=$RUNNER_TEMP/$artifact"
    } >>"$GITHUB_OUTPUT"
}

install() {
    bash "$installer" "$tool"
    echo "$tool/bin" >>"$GITHUB_PATH"
}

# An artifact is replaced only by one that has a file, and an earlier attempt's must not stay.
note_if_no_report() {
    [ ! -f "$REPORT/index.html" ] || return 0
    mkdir -p "$REPORT"
    echo "shakedown ended without a report. The job's log says why." >"$REPORT/no-report.txt"
}

begin_report() {
    rm -f "$REPORT/no-report.txt"
    trap note_if_no_report EXIT
}

run() {
    local more
    begin_report
    read -r -d '' -a more <<<"$ARGUMENTS" || true
    shakedown run --project "$PROJECT" --shard "$SHARD" --report "$REPORT" \
        --junit "$REPORT/junit.xml" ${more[@]+"${more[@]}"}
}

merge() {
    begin_report
    [ -d "$REPORT-shards" ] || fail "no shard has left a report"
    shakedown report merge "$REPORT-shards" --out "$REPORT" --junit "$REPORT/junit.xml"
}

case ${1:-} in
    plan | install | run | merge) "$1" ;;
    *) fail "usage: action.sh plan|install|run|merge" ;;
esac
