#!/usr/bin/env bash
# install.sh FOLDER: puts shakedown into FOLDER/bin. It is the release of this checkout's version,
# from the repository that the checkout is of. Only where there is none, it is built.
# install.sh --key: prints a digest of all that decides the result, for a cache.
#
# SHAKEDOWN_RELEASE names another folder of archives by its URL, or is `none` to build.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
release=${SHAKEDOWN_RELEASE:-}

fail() {
    echo "error: $1" >&2
    exit 1
}

manifest() {
    sed -n "s/^$1 = //p" "$source/Cargo.toml" | tr -d '[]",\r'
}

# What the program is built from.
read -r -a inputs <<<"Cargo.toml Cargo.lock $(manifest members)"

key() (
    cd "$source"
    { echo "$release"; find "${inputs[@]}" -name node_modules -prune -o -type f -print | sort |
        git hash-object --stdin-paths; } | git hash-object --stdin
)

# By GitHub's names, such as Linux-X64.
system() {
    local os arch
    case $(uname -s) in
        Darwin) os=macOS ;;
        MINGW* | MSYS*) os=Windows ;;
        *) os=$(uname -s) ;;
    esac
    case $(uname -m) in
        x86_64) arch=X64 ;;
        aarch64 | arm64) arch=ARM64 ;;
        *) arch=$(uname -m) ;;
    esac
    echo "${RUNNER_OS:-$os}-${RUNNER_ARCH:-$arch}"
}

# Nothing, unless the repository is on the web.
own_release() {
    local repository=${SHAKEDOWN_REPOSITORY:-}
    # Without a .git of its own, git would answer for a repository around the checkout.
    [ ! -e "$source/.git" ] || repository=$(git -C "$source" config --get remote.origin.url || true)
    repository=${repository%/}
    if [[ $repository =~ ^https?:// ]]; then
        echo "${repository%.git}/releases/download/v$(manifest version)"
    fi
}

# A URL may have a token.
shown() {
    echo "$1" | sed -E 's|://[^/]*@|://|'
}

# fetch URL FILE: returns 1 if the server has no such file for us. Other trouble says nothing about
# that, and so is an error.
fetch() {
    local status
    status=$(curl --silent --show-error --location --retry 3 --write-out '%{http_code}' \
        --output "$work/$2" "${1%/}/$2") || fail "cannot download $(shown "${1%/}")/$2"
    case $status in
        200 | 000) ;; # A file:// URL has no status.
        401 | 403 | 404) return 1 ;;
        *) fail "cannot download $(shown "${1%/}")/$2: the server's answer is $status" ;;
    esac
}

has_release() {
    fetch "$1" SHA256SUMS && grep -F "$archive" "$work/SHA256SUMS" >"$work/sum"
}

download() {
    local sha256=(sha256sum)
    command -v sha256sum >/dev/null || sha256=(shasum -a 256)
    echo "Downloading $archive from $(shown "$1")"
    fetch "$1" "$archive" || fail "the release lists $archive, but does not have it"
    cd "$work"
    "${sha256[@]}" -c sum || fail "$archive does not have the checksum that the release gives"
    mkdir -p "$tool/bin"
    tar -xzf "$archive" -C "$tool/bin" --strip-components 1
}

# In a copy outside the workspace, whose toolchain file and cargo settings are for the firmware.
build() {
    local version
    version=$(manifest rust-version)
    echo "Building shakedown, since $1"
    command -v rustup >/dev/null || fail "that needs rustup, which is not installed"
    (cd "$source" && tar -cf - "${inputs[@]}") | (cd "$work" && tar -xf -)
    cd "$work"
    unset CARGO_BUILD_TARGET RUSTFLAGS
    rustup toolchain install "$version" --profile minimal --no-self-update
    rustup run "$version" cargo install --locked --force --path harness --root "$tool"
}

install() {
    local url=${release:-$(own_release)}
    if [ "$release" = none ]; then
        build "no release is wanted"
    elif [ -z "$url" ]; then
        build "its source does not come from an HTTP URL, where a release could be"
    elif has_release "$url"; then
        download "$url"
    elif [ -n "$release" ]; then
        fail "$(shown "$url") has no SHA256SUMS that lists $archive"
    else
        build "$(shown "$url") has no $archive"
    fi
}

case ${1:-} in
    --key)
        key
        exit
        ;;
    "" | -*) fail "usage: install.sh FOLDER | --key" ;;
esac
mkdir -p "$1"
tool=$(cd "$1" && pwd) archive=shakedown-$(system).tar.gz wanted=$(key)
if [ "$(cat "$tool/key" 2>/dev/null)" != "$wanted" ] || ! "$tool/bin/shakedown" --version 2>/dev/null; then
    work=$(mktemp -d)
    trap 'cd / && rm -rf "$work"' EXIT
    rm -f "$tool/key"
    install
    "$tool/bin/shakedown" --version || fail "it does not run here; with the release \`none\`, it is built"
    echo "$wanted" >"$tool/key"
fi
