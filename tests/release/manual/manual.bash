#!/usr/bin/env bash
# Sourced by the manual's tests.
# shellcheck disable=SC2034 source=tests/support/shell.bash
source "$1/tests/support/shell.bash"
shopt -s nullglob

pages=("$source_folder"/*.md "$source_folder"/docs/*.md)

# Usage: split_blocks PAGE...
# Writes each fenced block to blocks/PAGE.LINE.LANGUAGE, so that a message about one says where it stands.
split_blocks() {
    mkdir blocks
    awk '/^ *```/ && block { close(block); block = ""; next }
         /^ *```/ {
             indent = index($0, "`")
             page = FILENAME
             gsub(/.*\/|\.md$/, "", page)
             block = sprintf("blocks/%s.%04d.%s", page, FNR, substr($0, indent + 3))
             next
         }
         block { print substr($0, indent) >block }' "$@"
}

# Gives the shell what the tutorial's reader has after installing.
use_installed_copy() {
    install_and_move
    export PATH=$work/prefix/bin:$PATH LD_LIBRARY_PATH=$libraries
}

# shellcheck disable=SC2317
mpirun() { "$launch" "${@:2}"; }

# Usage: shows OUTPUT EXPECTED
# Whether the one file is the other, in which a line of three dots stands for any number of lines.
shows() {
    perl -0777 -e '($output, $expected) = (scalar <>, scalar <>);
                   $pattern = join "", map { $_ eq "...\n" ? "(?:.*\n)*" : quotemeta } split /^/, $expected;
                   exit($output !~ /\A$pattern\z/)' "$1" "$2" || diff -u "$2" "$1"
}

# Usage: replay TRANSCRIPT
# Runs the lines that start with a dollar sign. They must succeed, and print the others.
replay() {
    local line
    while IFS= read -r line <&3; do
        if [[ $line == '$ '* ]]; then
            echo "$line"
            eval "${line:2}" </dev/null
        fi
    done 3<"$1" >output.txt
    shows output.txt "$1"
}
