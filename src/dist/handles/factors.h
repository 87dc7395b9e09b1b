/* The handle on factors. */
#pragma once

#include "core/block/watch.h"
#include "dist/handles/matrix.h"

enum { FACTORS_TAG = 0x646c6146 };

/* All but the entries and their guards is the same on every rank. */
struct dla_factors {
    uint32_t tag;
    dla_method kind;

    dla_factor_options options; /* with the triangle filled in */
    dla_matrix matrix;
    view room; /* the square that resized factors may fill, or zeroed */
    watch watch;
    uint64_t fingerprint;     /* of this process's entries */
    _Atomic bool independent; /* the method's check has passed */
    /* For a rank below the number of columns: NULL until the first solve, then one allocation that never
     * changes (ops/qr/qr.h). */
    struct row_factors *_Atomic rows;
    int64_t zero_pivot; /* the first, or -1 */
    int64_t rank;       /* min(rows, cols), unless the method reveals it */
    block scalars;      /* a column of min(rows, cols): geqrf's tau, or sytrf_rk's e */
    /* One per column, from 0: getrf's swaps; the permutation of pstrf or geqp3; or sytrf_rk's swaps, where
     * those of a 2 x 2 block are complemented, and so equal LAPACK's negative entries. */
    int32_t *pivots;
    void *grown_lists; /* the memory of both, once they have outgrown the handle's */
};

static inline bool factors_are_valid(const dla_factors *f) {
    return f && f->tag == FACTORS_TAG;
}

/* The factors as an operand. Invalid ones give a matrix that the checks refuse. */
const dla_matrix *dlai_factors_operand(const dla_factors *f);

/* Starts to guard complete factors against writes, which the check then finds. */
void dlai_factors_guard(dla_factors *f);
bool dlai_check_not_stale(call *c, const dla_factors *f);

static inline bool factors_are_singular(const dla_factors *f) {
    return f->zero_pivot >= 0 || f->rank < min64(f->matrix.view.rows.length, f->matrix.view.cols.length);
}

static inline bool method_is_qr(dla_method kind) {
    return kind == DLA_QR || kind == DLA_QR_PIVOTED;
}

static inline bool method_reflects(dla_method kind) {
    return method_is_qr(kind) || kind == DLA_LQ;
}

static inline bool method_takes_any_shape(dla_method kind) {
    return kind == DLA_LU || method_reflects(kind);
}

/* LQ's factors are the adjoint of the QR factors of A^H. */
static inline view factors_as_qr(const dla_factors *f) {
    return f->kind == DLA_LQ ? view_adjoint(f->matrix.view) : f->matrix.view;
}

static inline bool method_is_ldl(dla_method kind) {
    return kind == DLA_LDLT || kind == DLA_LDLH;
}

static inline bool method_reveals_rank(dla_method kind) {
    return kind == DLA_CHOLESKY_PIVOTED || kind == DLA_QR_PIVOTED;
}

static inline bool method_is_cholesky(dla_method kind) {
    return kind == DLA_CHOLESKY || kind == DLA_CHOLESKY_PIVOTED;
}

/* The entries that the method reads and overwrites. The other triangle is the program's to use. */
static inline region factors_region(const dla_factors *f) {
    return method_takes_any_shape(f->kind) ? region_all() : region_triangle(f->options.triangle == DLA_LOWER);
}

static inline halves factors_halves(const dla_factors *f) {
    return matrix_halves(&f->matrix, f->options.triangle == DLA_LOWER);
}

bool dlai_check_tolerance(call *c, double tolerance);
bool dlai_check_full_rank(call *c, const dla_factors *f);
bool dlai_fail_zero_pivot(call *c, int64_t index);
bool dlai_fail_not_definite(call *c, int64_t index);

/* Ends a call that makes factors, after the last agreement: hands them over if they are complete, and
 * destroys them if not. */
dla_status dlai_factors_deliver(call *c, dla_factors *made, bool complete, dla_factors **result);

/* Checks and shares the method and the options, which may be NULL, and fills in the defaults. */
bool dlai_check_method(call *c, view a, dla_method kind, const dla_factor_options *options,
                       dla_factor_options *chosen);

/* A handle on a dense or packed `a` with zeroed pivots and scalars, or NULL after a failure. It checks
 * likewise. dla_factors_destroy() frees it. */
dla_factors *dlai_factors_allocate(call *c, const dla_matrix *a, dla_method kind,
                                   const dla_factor_options *options);
