/* How far a matrix is from its mirror image. */
#include "dist/handles/operands.h"
#include "ops/shared/storage.h"

static double largest_gap(call *c, dla_op op, const dla_matrix *a) {
    double gap = 0;
    while (dlai_next_pass(c))
        gap = storage_of(a)->survey(c, a, INFINITY).gaps[op == DLA_CONJ_TRANS];
    return gap;
}

/* Of an equilibrated copy, so that one large entry cannot hide the others' asymmetry. */
static double relative_gap(call *c, dla_op op, const dla_matrix *a) {
    int64_t n = a->view.rows.length;
    double *weights = dlai_call_zeros(c, 2 * n, sizeof *weights);
    dla_matrix copy = {0};
    storage_of(a)->allocate_like(c, &copy, a, a->view.type);
    if (dlai_call_agree(c)) {
        storage_of(a)->tally(c, TALLY_MAXIMA, a, (weighting){0}, weights, weights + n);
        for (int64_t i = 0; i < n; i++) {
            double largest = fmin(fmax(weights[i], weights[n + i]), type_largest(a->view.type));
            weights[i] = largest > 0 ? 1 / sqrt(largest) : 1;
        }
        storage_of(a)->weigh(a, (weighting){weights, weights}, &copy);
    }
    double gap = largest_gap(c, op, &copy);
    dlai_matrix_clear(&copy);
    return fmax(gap, type_smallest(DLA_F64));
}

dla_status dla_asymmetry(dla_op op, const dla_matrix *a, double *asymmetry) {
    call c;
    if (BEGIN_WITH_BAND(&c, {"a", a}) && dlai_check_choice(&c, "op", (int)op, DLA_TRANS, DLA_CONJ_TRANS) &&
        dlai_check_square(&c, "a", a->view) && dlai_check_pointer(&c, "asymmetry", asymmetry))
        storage_of(a)->check_finite(&c, "a", region_all(), a);
    double gap = largest_gap(&c, op, a);
    if (call_ok(&c) && gap > 0)
        gap = relative_gap(&c, op, a);
    if (call_ok(&c))
        *asymmetry = gap;
    return dlai_call_end(&c);
}
