#!/usr/bin/env bash
# Sourced by test scripts, whose arguments are the source and build folders. Moves to a temporary folder.
# shellcheck disable=SC2034
set -Eeuo pipefail

source_folder=$1
build_folder=$2
launch=$source_folder/scripts/launch
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"

# Usage: fails STATUS[|STATUS] WORDS COMMAND...
fails() {
    local expected=$1 words=$2 status=0
    shift 2
    "$@" >stdout.txt 2>stderr.txt || status=$?
    if [[ ! $status =~ ^($expected)$ ]] || ! grep -qF -- "$words" stderr.txt; then
        echo "expected status $expected and \"$words\" from $*; got $status and: $(cat stderr.txt)" >&2
        return 1
    fi
}

# Usage: lacks PATTERN FILE...
lacks() {
    local status=0
    grep -E "$@" || status=$?
    ((status == 1))
}

# Usage: without_comments HEADER...
without_comments() { cat "$@" | perl -0pe 's{/\*.*?\*/|//[^\n]*}{}gs'; }

# Usage: declared_functions HEADER...
declared_functions() {
    without_comments "$@" | sed 's/ __attribute__((noreturn))//' | tr '\n' ' ' | grep -oE 'DLA_API [a-z][^(;]*\(' | grep -oE 'dla_\w+\($' | tr -d '(' | sort -u
}

# Installs into a folder that then becomes prefix/, and points `libraries` and pkg-config there.
install_and_move() {
    cmake --install "$build_folder" --prefix first >/dev/null
    mv first prefix
    libraries=$(dirname "$(find "$work/prefix" -name libdla_serial.so -not -path '*/site-packages/*')")
    export PKG_CONFIG_PATH=$libraries/pkgconfig
}

# Usage: flags PKG-CONFIG-ARGUMENT...
# Sets the array `found`.
flags() { read -ra found <<<"$(pkg-config "$@")"; }
