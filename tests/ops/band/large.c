/* Sizes that no dense reference could have, at the default thresholds. */
#include "core/memory.h"
#include "support/bands.h"
#include "support/systems.h"

typedef struct stencil {
    int64_t lower, upper;
    bool definite;
} stencil;

static int fill_stencil(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                        int64_t ld) {
    const stencil *s = context;
    for (int64_t j = col; j < col + cols; j++) {
        for (int64_t i = row; i < row + rows; i++) {
            uint64_t pair = s->definite ? mix_bits((uint64_t)max64(i, j)) + (uint64_t)min64(i, j)
                                        : mix_bits((uint64_t)i) + (uint64_t)j;
            double value = (double)(mix_bits(pair) >> 11) * 0x1p-52 - 1;
            ((double *)data)[i - row + (j - col) * ld] =
                s->definite && i == j ? (double)(2 * s->lower + 1) : value;
        }
    }
    return 0;
}

static double norm_of(const dla_matrix *a) {
    double norm;
    OK(dla_norm(DLA_NORM_INF, a, &norm));
    return norm;
}

/* Returns the most bytes that any rank held for the system and its solution. */
static double solve_stencil(int64_t n, stencil s) {
    int64_t before = dlai_bytes_held();
    dlai_take_peak_bytes();
    dla_matrix *a, *b, *x;
    OK(dla_matrix_create_band(dla_world(), DLA_F64, n, s.lower, s.upper, &a));
    OK(dla_matrix_fill(keep(a), fill_stencil, &s));
    OK(dla_matrix_create(dla_world(), DLA_F64, n, 1, NULL, &b));
    OK(dla_matrix_create_like(keep(b), DLA_F64, &x));
    OK(dla_matrix_fill_random(b, 1));
    dla_op op = draw_op();
    OK(dla_solve(factored(a, s.definite ? DLA_CHOLESKY : DLA_LU, draw_triangle()), op, b, keep(x)));
    double bytes = (double)(dlai_take_peak_bytes() - before);
    OK(dla_gemm(op, DLA_NO_TRANS, -1, a, x, 1, b));
    /* The bound is the bandwidth's, not n's. */
    double scale = norm_of(a) * norm_of(x) * (double)(s.lower + s.upper + 1) * epsilon_of(DLA_F64);
    CHECK_BELOW(norm_of(b) / scale, THRESHOLD);
    OK(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, &bytes, 1));
    return bytes;
}

TEST(band, large) {
    solve_stencil(4000, (stencil){70, 70, false}); /* LAPACK turns to blocks beyond 64 */
    solve_stencil(4000, (stencil){70, 70, true});
    solve_stencil(30000, (stencil){1, 1, false});
    solve_stencil(30000, (stencil){1, 1, true});
    stencil s = {8, 8, false};
    double shorter = solve_stencil(20000, s);
    double longer = solve_stencil(200000, s);
    CHECK_BELOW(longer, 10 * shorter);
    double share = world_size() == 1 ? 1 : 4.0 / (world_size() + 6);
    CHECK_BELOW(longer, 1.05 * 200000 * sizeof(double) * (share * (17 + 26 + 1) + 2) + 3e6);
}
