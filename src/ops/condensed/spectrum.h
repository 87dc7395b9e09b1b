/* The middle stage of the eigensolvers and the SVD: the spectrum of a tridiagonal or bidiagonal matrix that
 * every rank of the call holds. Every rank gets the same values. */
#pragma once

#include "core/spectrum/condensed.h"
#include "dist/move/messages.h"

/* For results that the ranks compute in equal shares and then all hold. */
static inline void *shared_out_scratch(call *c, int64_t count, int64_t size) {
    return dlai_call_zeros(c, count + c->comm.size, size);
}

static inline span my_share(const call *c, int64_t count) {
    int64_t each = ceil_div(count, c->comm.size);
    return (span){min64(count, each * c->comm.rank), min64(count, each * (c->comm.rank + 1))};
}

static inline void collect_shares(const call *c, void *results, int64_t count, size_t size) {
    gather_shares(c->comm, block_of_records(results, ceil_div(count, c->comm.size), size));
}

/* d is made by shared_out_scratch(), and directly followed by e. */
static inline condensed condensed_scratch(call *c, int64_t n) {
    double *d = shared_out_scratch(c, 2 * n, sizeof *d);
    return (condensed){n, d, d ? d + n : NULL};
}

/* A tridiagonal matrix's wanted eigenvalues, by bisection. `values` is made by shared_out_scratch(). */
static inline void bisect_in_shares(const call *c, condensed t, span wanted, double *values) {
    span mine = my_share(c, span_length(wanted));
    dlai_bisect(t, wanted.start + mine.start, span_length(mine), values + mine.start);
    collect_shares(c, values, span_length(wanted), sizeof *values);
}

static const double GRADING = 0x1p-12;

/* Divide and conquer is accurate to u times the largest value. Where some row is far smaller, so are values
 * that bisection finds to more digits. */
static inline bool is_graded(condensed t) {
    double smallest = INFINITY, largest = 0;
    for (int64_t i = 0; i < t.n; i++) {
        double size = fabs(t.d[i]) + (i > 0 ? fabs(t.e[i - 1]) : 0) + (i + 1 < t.n ? fabs(t.e[i]) : 0);
        smallest = fmin(smallest, size);
        largest = fmax(largest, size);
    }
    return smallest < GRADING * largest;
}

/* Divide and conquer. The matrix's d becomes the ascending eigenvalues or the descending singular values. */
typedef struct division {
    condensed matrix;
    bool bidiagonal;
    span wanted; /* the other columns of the vectors are left undefined */
    view right;  /* real, n x n and untransposed: the eigenvectors, or the right singular vectors */
    view left;   /* likewise, or without a grid */
} division;

/* A step, which may fail the call with DLA_ERR_NO_CONVERGENCE on some ranks. */
void dlai_divide_and_conquer(call *c, const division *problem);
