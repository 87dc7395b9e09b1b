/* No rank holds or sends a whole vector for a band matrix. */
#include "ops/shared/storage.h"
#include "ops/shared/weights.h"
#include "support/bands.h"
#include "support/systems.h"

/* In numbers of the matrix's type. */
typedef struct cost {
    double held, sent;
} cost;

static cost cost_of(const char *operation, int64_t held_before) {
    dla_counters counted;
    OK(dla_counters_get(operation, &counted));
    CHECK(counted.calls == 1);
    return (cost){(double)(counted.peak_bytes - held_before) / sizeof(double),
                  (double)counted.bytes_sent / sizeof(double)};
}

typedef struct costs {
    double rows, rows_of_b; /* this rank's */
    cost linsolve, rcond;
} costs;

static costs measure_tridiagonal(int64_t n) {
    dla_matrix *a, *b;
    OK(dla_matrix_create_band(dla_world(), DLA_F64, n, 1, 1, &a));
    OK(dla_matrix_fill_random(keep(a), 1));
    const band *shape = matrix_band(a);
    CHECK(shape->parts == world_size());
    dlai_block_fill(band_diagonal(shape, 0, band_rows(shape)), 4);
    OK(dla_matrix_create(dla_world(), DLA_F64, n, 1, NULL, &b));
    OK(dla_matrix_fill_random(keep(b), 2));
    dla_factors *f = factored(a, DLA_LU, 0);
    int64_t before = dlai_bytes_held();
    double rcond;
    dla_counters_enable(1);
    dla_counters_reset();
    OK(dla_linsolve(a, b, b, NULL, NULL));
    OK(dla_rcond(f, DLA_NORM_ONE, 6, &rcond));
    dla_counters_enable(0);
    return (costs){(double)span_length(band_rows(shape)), (double)block_flat(view_local(b->view)).rows,
                   cost_of("dla_linsolve", before), cost_of("dla_rcond", before)};
}

/* The difference between two sizes leaves out the buffers. One whole vector in place of a rank's part of it
 * would add at least N / 2. */
TEST_ON(band, no_whole_vectors, 2, 3, 4, 6) {
    enum { N = 200000, VECTORS = 19, END_FACTORS = 5, INNER_FACTORS = 8 };
    costs small = measure_tridiagonal(N), large = measure_tridiagonal(2 * (int64_t)N);
    double rows = large.rows - small.rows, rows_of_b = large.rows_of_b - small.rows_of_b;
    bool inner = world_rank() > 0 && world_rank() < world_size() - 1;
    CHECK_BELOW(large.linsolve.held - small.linsolve.held,
                rows * (VECTORS + (inner ? INNER_FACTORS : END_FACTORS)) + N / 4.0);
    CHECK_BELOW(large.rcond.held - small.rcond.held, 2 * rows + N / 4.0);
    CHECK_BELOW(large.linsolve.sent - small.linsolve.sent, rows_of_b + rows + 1000);
    CHECK_BELOW(large.rcond.sent, 1000);
}

static double *random_weights(int64_t n) {
    double *weights = case_memory(n + 1, sizeof *weights);
    for (int64_t i = 0; i < n; i++)
        weights[i] = ldexp(1, (int)draw(-3, 3));
    return weights;
}

/* The weights of the columns beyond a part's rows, and the results for them, belong to its neighbours. */
TEST(band, weights_by_parts) {
    SWEEP (30) {
        band_sample s = draw_band();
        int64_t n = s.values.rows;
        dla_matrix *a = place_band(dla_world(), s), *whole = place(dla_world(), s.type, s.values);
        span mine = band_rows(matrix_band(a));
        weighting w = {random_weights(n), random_weights(n)};
        weighting own = {w.rows + mine.start, w.cols + mine.start};
        double *got = random_weights(2 * n), *expected = random_weights(2 * n);
        call c;
        dlai_call_begin(&c, "weights", dla_world());
        for (tally kind = 0; kind < TALLIES; kind++) {
            dlai_tally(&c, kind, whole->view, w, expected, expected + n);
            storage_of(a)->tally(&c, kind, a, own, got + mine.start, got + n + mine.start);
            for (int64_t i = mine.start; i < mine.end; i++)
                CHECK_BELOW(fabs(got[i] - expected[i]) + fabs(got[n + i] - expected[n + i]), 1e-10);
        }
        storage_of(a)->weigh(a, own, a);
        OK(dlai_call_end(&c));
        EACH (s.values, i, j)
            AT(s.values, i, j) *= w.rows[i] * w.cols[j];
        CHECK(dense_equal(values_of_band(a), s.values));
    }
}
