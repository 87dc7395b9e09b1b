#!/usr/bin/env bash
# Sourced by the tests that build consumer/. Their third argument is the Fortran compiler, if there is one.
# shellcheck disable=SC2034 source=tests/support/shell.bash
source "$1/tests/support/shell.bash"

all_languages="C CXX${3:+ Fortran}"
export FC=${3:-}

# Usage: consume FOLDER LANGUAGES BACKENDS [CMAKE-OPTION...]
# Builds a program in each language, and runs it on each backend. Every rank prints its backend and the rank count.
consume() {
    local language backend
    cmake -S "$source_folder/tests/release/package/consumer" -B "$1" -G Ninja -DLANGUAGES="${2// /;}" "${@:4}" >/dev/null
    cmake --build "$1" >build.txt || { cat build.txt && false; }
    for language in $2; do
        for backend in $3; do
            case $backend in
            serial) "$1/$language-serial" | diff - <(echo serial 1) ;;
            mpi) "$launch" 2 "$1/$language-mpi" | diff - <(printf 'mpi 2\nmpi 2\n') ;;
            esac
        done
    done
}
