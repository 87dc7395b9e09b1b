/* The middle stage of the eigensolvers and the SVD: the spectrum of a tridiagonal or bidiagonal matrix that
 * every rank of the call holds. Every rank gets the same values. */
#pragma once

#include "core/spectrum/condensed.h"
#include "dist/handles/stages.h"
#include "dist/move/messages.h"

/* For results that the ranks compute in equal shares and then all hold. */
static inline void *shared_out_scratch(call *c, int64_t count, int64_t size) {
    return dlai_call_zeros(c, count + c->comm.size, size);
}

static inline span my_share(comm peers, int64_t count) {
    int64_t each = ceil_div(count, peers.size);
    return (span){min64(count, each * peers.rank), min64(count, each * (peers.rank + 1))};
}

static inline void collect_shares(comm peers, void *results, int64_t count, size_t size) {
    gather_shares(peers, block_of_records(results, ceil_div(count, peers.size), size));
}

/* d is made by shared_out_scratch(), and directly followed by e. */
static inline condensed condensed_scratch(call *c, int64_t n) {
    double *d = shared_out_scratch(c, 2 * n, sizeof *d);
    return (condensed){n, d, d ? d + n : NULL};
}

/* Such a one in LAPACK's storage of a lower band. */
static inline block condensed_as_band(condensed t) {
    return block_transpose(block_packed(DLA_F64, t.d, t.n, 2));
}

/* A tridiagonal matrix's wanted eigenvalues, by bisection. `values` is made by shared_out_scratch(). */
static inline void bisect_in_shares(call *c, condensed t, span wanted, double *values) {
    enum { BETWEEN_REPORTS = 256 };
    span mine = my_share(c->comm, span_length(wanted));
    int64_t each = ceil_div(span_length(wanted), c->comm.size);
    for (int64_t done = 0; done < each && call_proceeds(c, (double)done / (double)each);
         done += BETWEEN_REPORTS)
        if (done < span_length(mine))
            dlai_bisect(t, wanted.start + mine.start + done, min64(BETWEEN_REPORTS, span_length(mine) - done),
                        values + mine.start + done);
    collect_shares(c->comm, values, span_length(wanted), sizeof *values);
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
    span wanted;
    view right; /* gets the wanted eigenvectors or right singular vectors; without a grid if only the left
                   ones count */
    view left;  /* likewise */
} division;

/* Beyond this share of the vectors it is the better way, and below it inverse iteration. */
static inline bool are_few(int64_t wanted, int64_t n) {
    return 4 * wanted <= n;
}

/* A step that ends with an agreement, which it returns. */
bool dlai_divide_and_conquer(call *c, dla_grid *grid, const division *problem);
