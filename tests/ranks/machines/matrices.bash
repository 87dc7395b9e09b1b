#!/usr/bin/env bash

# Usage: random_matrix ORDER general|symmetric SEED
# The symmetric one is positive definite.
random_matrix() {
    awk -v n="$1" -v kind="$2" -v seed="$3" 'BEGIN {
        srand(seed)
        print "%%MatrixMarket matrix array real " kind "\n" n, n
        for (j = 0; j < n; j++)
            for (i = kind == "general" ? 0 : j; i < n; i++)
                print rand() - 0.5 + (kind != "general" && i == j ? n : 0)
    }'
}

# Usage: all_ones FILE COUNT
all_ones() {
    tail -n +3 "$1" | jq -se "length == $2 and all(. - 1 | fabs < 1e-8)"
}
