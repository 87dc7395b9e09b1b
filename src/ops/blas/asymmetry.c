/* How far a matrix is from its mirror image. */
#include "dist/handles/operands.h"
#include "ops/shared/storage.h"

dla_status dla_asymmetry(dla_op op, const dla_matrix *a, double *asymmetry) {
    call c;
    if (BEGIN_WITH_BAND(&c, {"a", a}) && dlai_check_choice(&c, "op", (int)op, DLA_TRANS, DLA_CONJ_TRANS) &&
        dlai_check_square(&c, "a", a->view) && dlai_check_pointer(&c, "asymmetry", asymmetry))
        storage_of(a)->check_finite(&c, "a", region_all(), a);
    while (dlai_next_pass(&c)) {
        double limit = type_largest(a->view.type),
               gap = storage_of(a)->survey(&c, a, INFINITY).gaps[op == DLA_CONJ_TRANS];
        double size = storage_of(a)->norm(&c, DLA_NORM_MAX, GENERAL, a);
        if (call_runs(&c))
            *asymmetry = gap > 0 ? fmin(gap, limit) / fmin(size, limit) : 0;
    }
    return dlai_call_end(&c);
}
