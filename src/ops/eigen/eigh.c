/* The standard problem, and the checks that the others share with it. */
#include "dist/handles/operands.h"
#include "ops/band/band.h"
#include "ops/eigen/iterations.h"
#include "ops/eigen/solver.h"
#include "ops/shared/storage.h"
#include <inttypes.h>

static bool check_subset(call *c, const dla_eigh_options *o, int64_t n) {
    if (!dlai_check_choice(c, "the subset", (int)o->subset, DLA_SUBSET_ALL, DLA_SUBSET_INTERVAL))
        return false;
    if (o->subset != DLA_SUBSET_INDEX && (o->first || o->count))
        return REFUSE(c, "first and count are set, but the subset is not DLA_SUBSET_INDEX");
    if (o->subset != DLA_SUBSET_INTERVAL && (o->lower != 0 || o->upper != 0))
        return REFUSE(c, "lower and upper are set, but the subset is not DLA_SUBSET_INTERVAL");
    dlai_call_share_position(c, "first", o->first);
    dlai_call_share(c, "count", o->count);
    if (o->first < 0 || o->count < 0 || o->count > n - o->first)
        return REFUSE(
            c, "%" PRId64 " eigenvalues from number %" PRI_INDEX " on are not among the matrix's %" PRId64,
            o->count, o->first, n);
    if (!(o->lower <= o->upper))
        return REFUSE(c, "the interval from %g to %g is not in order", o->lower, o->upper);
    return dlai_check_scalar(c, "the interval", make_scalar(o->lower, o->upper), DLA_C128);
}

bool dlai_eigen_take_matrix(eigensolver *e, const char *name, const dla_matrix *a,
                            const dla_eigh_options *options) {
    call *c = e->c;
    dla_eigh_options *o = &e->options;
    *o = options ? *options : (dla_eigh_options){0};
    if (!o->triangle)
        o->triangle =
            dlai_band_width(a, DLA_LOWER) == 0 && dlai_band_width(a, DLA_UPPER) > 0 ? DLA_UPPER : DLA_LOWER;
    e->a = hermitian_as_lower(a->view, o->triangle);
    e->band = dlai_band_width(a, DLA_LOWER) >= 0 ? a : NULL;
    e->order = a->view.rows.length;
    return dlai_check_reserved(c, "the options", o->reserved, sizeof o->reserved) &&
           dlai_check_choice(c, "the triangle", (int)o->triangle, DLA_LOWER, DLA_UPPER) &&
           dlai_check_square(c, name, a->view) && check_subset(c, o, e->order) &&
           dlai_check_fraction(c, "overlap_tolerance", o->overlap_tolerance) &&
           storage_of(a)->check_finite(c, name, region_triangle(o->triangle == DLA_LOWER), a);
}

bool dlai_eigen_take_outputs(eigensolver *e, const double *values, const dla_matrix *vectors) {
    call *c = e->c;
    if (most_wanted(e) > 0 && !dlai_check_pointer(c, "values", values))
        return false;
    e->output = vectors;
    e->vectors = vectors ? vectors->view : (view){0};
    return (!vectors ||
            dlai_check_size(c, "vectors", e->vectors, e->a.rows.length, e->vectors.cols.length)) &&
           dlai_check_iteration(c, (iteration){e->options.iteration_tolerance, e->options.guesses}, "vectors",
                                e->vectors);
}

dla_status dla_eigh(const dla_matrix *a, double *values, dla_matrix *vectors, const dla_eigh_options *options,
                    int64_t *found) {
    call c;
    eigensolver e = {.c = &c};
    if (BEGIN_WITH_BAND(&c, {"a", a}, {vectors ? "vectors" : NULL, vectors}) &&
        dlai_eigen_take_matrix(&e, "a", a, options))
        dlai_eigen_take_outputs(&e, values, vectors);
    return dlai_eigen_finish(&e, values, found);
}
