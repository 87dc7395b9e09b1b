#include "checks.h"
#include <lapacke.h>

double *reference_values(int form, dense a, dense b) {
    double *values = case_memory(a.rows, sizeof *values);
    int n = (int)a.rows;
    dla_scalar *spoilt = dense_op(DLA_NO_TRANS, a).entries;
    CHECK(n == 0 || (form ? LAPACKE_zhegv(LAPACK_COL_MAJOR, form, 'N', 'L', n, spoilt, n,
                                          dense_op(DLA_NO_TRANS, b).entries, n, values)
                          : LAPACKE_zheev(LAPACK_COL_MAJOR, 'N', 'L', n, spoilt, n, values)) == 0);
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, values, n));
    return values;
}

dla_matrix *place_triangle(dla_type type, dense a, dla_triangle part) {
    dense stored = dense_triangle(a, part, NAN);
    for (int64_t i = 0; i < a.rows && type_is_complex(type); i++)
        AT(stored, i, i) += 3 * I;
    return place(NULL, type, stored);
}

void check_pairs(dla_type type, dense a, const double *values, double magnitude, dense x) {
    double scale = dense_norm(a) * (double)a.rows;
    CHECK_BELOW(scaled_error(type, dense_product(a, x), dense_weighted(x, values, magnitude), scale),
                THRESHOLD);
    CHECK_BELOW(orthogonality(type, x, x), THRESHOLD);
}

dense draw_definite(dla_type type, int64_t n) {
    dense root = dense_random(type, n, n);
    dense gram = dense_product(root, dense_op(DLA_CONJ_TRANS, root));
    gram = dense_sum(0.5, gram, 0.5, dense_op(DLA_CONJ_TRANS, gram));
    return dense_rounded(type, dense_sum(0.5 / (double)(n + 1), gram, 1, dense_identity(n)));
}

/* A bound that lies clearly between two eigenvalues, at or below the index. */
static double bound_at(const double *values, int64_t n, double margin, int64_t *index) {
    while (*index > 0 && *index < n && values[*index] - values[*index - 1] <= 2 * margin)
        --*index;
    return *index == 0 ? -INFINITY : *index == n ? INFINITY : (values[*index] + values[*index - 1]) / 2;
}

request draw_request(dla_type type, const double *expected, int64_t n, double norm, double magnitude) {
    request r = {{.triangle = draw_triangle(), .subset = (dla_subset)(draw(0, 3) % 3)},
                 0,
                 n,
                 expected,
                 THRESHOLD * (double)n * epsilon_of(type) * norm,
                 magnitude};
    if (r.options.subset == DLA_SUBSET_ALL)
        return r;
    r.first = draw(0, 1) ? 0 : draw(0, n);
    int64_t end = draw(r.first, n);
    if (r.options.subset == DLA_SUBSET_INTERVAL) {
        r.options.lower = magnitude * bound_at(expected, n, r.margin, &r.first);
        r.options.upper = magnitude * bound_at(expected, n, r.margin, &end);
    } else {
        r.options.first = r.first;
        r.options.count = end - r.first;
    }
    r.count = end - r.first;
    return r;
}

void check_eigenvalues(const request *r, const double *values, int64_t found) {
    CHECK_THAT(found == r->count, "found %d of %d", (int)found, (int)r->count);
    check_replicated(values, found);
    for (int64_t i = 0; i < found; i++) {
        CHECK(fabs(values[i] / r->magnitude - r->expected[r->first + i]) <= r->margin);
        CHECK(i == 0 || values[i - 1] <= values[i]);
    }
}

void check_generalized_pairs(dla_type type, int form, dense a, dense b, const double *values, dense x) {
    dense weighted = dense_weighted(x, values, 1);
    dense left = form == 1 ? dense_product(a, x)
                           : dense_product(form == 2 ? dense_product(a, b) : dense_product(b, a), x);
    double scale = dense_norm(a) * dense_norm(b) * dense_norm(x) * (double)a.rows;
    CHECK_BELOW(scaled_error(type, left, form == 1 ? dense_product(b, weighted) : weighted, scale),
                THRESHOLD);
    dense dual = form == 3 ? dense_op(DLA_NO_TRANS, x) : dense_product(b, x);
    if (form == 3 && x.cols > 0)
        CHECK(LAPACKE_zposv(LAPACK_COL_MAJOR, 'L', (int)x.rows, (int)x.cols,
                            dense_op(DLA_NO_TRANS, b).entries, (int)x.rows, dual.entries, (int)x.rows) == 0);
    CHECK_BELOW(orthogonality(type, x, dual), THRESHOLD);
}
