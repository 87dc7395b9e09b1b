# From twins.txt, writes calls of every Fortran 77 twin with a bad handle in each place that takes one.
function kind_of(word) {
    if (!sub(/^[^:]*:/, "", word)) return "int"
    sub(/\?$/, "", word)
    return word
}

function good_handle(kind) {
    if (kind ~ /^(grid|matrix|vector|factors)$/) return kind
    if (kind == "index_vector") return "vector"
    if (kind ~ /^(reads|fills|gone|gone_record|released)\(/) {
        gsub(/^[a-z_]*\(|\)$/, "", kind)
        return kind ~ /options$/ ? "options" : kind ~ /^counters$|report$/ ? "report" : kind
    }
    return ""
}

function good(kind) {
    if (good_handle(kind)) return good_handle(kind)
    if (kind ~ /^(int|index|comm)$|^(leading|columns)\(/) return "1"
    if (kind ~ /^(out|index_out|new|new_record|lent|spawned)(\(|$)/) return "result"
    if (kind ~ /^(callback|procedure)/) return "never_called"
    if (kind ~ /^text/) return "text"
    if (kind ~ /^double/) return "numbers(1)"
    if (kind ~ /^scalars_out/) return "pairs"
    if (kind ~ /^long/) return "long"
    return kind ~ /ints|indices/ ? "ones" : "numbers"
}

/^(#|$|layout:|options:|report:|internal:|mpi:)/ { next }

{
    for (first = 1; $first ~ /:$/; first++) continue
    for (bad = first + 1; bad <= NF; bad++) {
        if (!good_handle(kind_of($bad))) continue
        printf "bad = merge(second, first, first == %s)\ncall dla_%s( &\n", good_handle(kind_of($bad)), $first
        for (i = first + 1; i <= NF; i++)
            if (kind_of($i) != "null") printf "%s, ", i == bad ? "bad" : good(kind_of($i))
        printf "info)\ncall refused('%s')\n", $first
    }
}
