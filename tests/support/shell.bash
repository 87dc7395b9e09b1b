#!/usr/bin/env bash
# Sourced by test scripts, whose arguments are the source and build folders. Moves to a temporary folder.
# shellcheck disable=SC2034
set -euo pipefail

source_folder=$1
build_folder=$2
launch=$source_folder/scripts/launch
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cd "$work"

# Usage: fails STATUS WORDS COMMAND...
fails() {
    local expected=$1 words=$2 status=0
    shift 2
    "$@" >stdout.txt 2>stderr.txt || status=$?
    if [[ $status != "$expected" ]] || ! grep -qF -- "$words" stderr.txt; then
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
