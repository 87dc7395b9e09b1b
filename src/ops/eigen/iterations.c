/* What the iterations share. */
#include "ops/eigen/iterations.h"

#include "dist/handles/matrix.h"
#include "dist/handles/operands.h"
#include "dist/handles/subgrid.h"
#include "dist/move/messages.h"
#include "dist/move/transfer.h"
#include "ops/blas/blas.h"
#include "ops/cholesky/cholesky.h"
#include "ops/qr/reflectors.h"
#include "ops/shared/algebra.h"
#include "ops/shared/diagonal.h"
#include "ops/shared/scan.h"
#include "ops/shared/weights.h"
#include <inttypes.h>

view dlai_whole_columns(call *c, dla_grid *grid, dla_type type, int64_t rows, int64_t cols) {
    int ranks = ranks_for(grid, 2 * cols);
    grid = dlai_subgrid(c, grid, 1, ranks);
    return view_scratch(c, (view){.type = type, .grid = grid}, grid_axis_at(grid, OVER_ROWS, rows, 0),
                        grid_axis(grid, OVER_COLS, cols, max64(1, ceil_div(cols, ranks)), 0));
}

/* If X is nearly orthonormal, the Cholesky factor of X^H X serves as R^H. That is faster than reflectors, and
 * keeps the digits of small rows. */
static bool divide_by_gram(call *c, view x, view q) {
    RELEASE_ON_RETURN(c);
    view gram = view_scratch_on(c, x.grid, x.type, x.cols.length, x.cols.length);
    dlai_set_identity(c, gram);
    dlai_gemmt(c, true, 1, view_adjoint(x), x, -1, gram);
    if (!(dlai_norm(c, DLA_NORM_FROBENIUS, HERMITIAN_LOWER, gram) <= 0.5) && call_runs(c))
        return false;
    dlai_shift_diagonal(c, gram, 1, NULL);
    dlai_potrf(c, gram, &(progress_state){0});
    view_copy(c, x, q);
    dlai_trsm(c, LOWER, view_conjugate(gram), view_transpose(q));
    return call_runs(c);
}

void dlai_orthonormalize(call *c, view x, view q) {
    RELEASE_ON_RETURN(c);
    if (divide_by_gram(c, x, q))
        return;
    block tau = block_scratch(c, x.type, x.cols.length, 1),
          signs = block_scratch(c, x.type, x.cols.length, 1);
    dlai_geqrf(c, x, tau, &(progress_state){0});
    dlai_form_q(c, x, tau, q);
    if (call_prepares(c))
        return;
    gather_diagonal(c, x, signs);
    for (int64_t j = 0; j < signs.rows; j++)
        dlai_block_set(signs, j, 0, copysign(1, creal(dlai_block_get(signs, j, 0))));
    dlai_scale_rows(signs, false, view_transpose(q));
}

bool dlai_check_fraction(call *c, const char *name, double tolerance) {
    if (!(tolerance >= 0 && tolerance < 1))
        return REFUSE(c, "%s is %g; it must be at least 0 and below 1", name, tolerance);
    return dlai_check_scalar(c, name, tolerance, DLA_F64);
}

bool dlai_check_iteration(call *c, iteration asked, const char *name, view vectors) {
    if (!dlai_check_fraction(c, "iteration_tolerance", asked.tolerance))
        return false;
    dlai_call_share(c, "guesses", asked.guesses);
    int64_t held = vectors.grid ? vectors.cols.length : 0;
    if (asked.guesses < 0 || asked.guesses > held)
        return REFUSE(c, "guesses is %" PRId64 ", and %s holds %" PRId64 " vectors", asked.guesses, name,
                      held);
    if (asked.guesses > 0 && asked.tolerance == 0)
        return REFUSE(c, "guesses is set, but iteration_tolerance is not");
    if (asked.guesses > 0) {
        view guesses = view_cols(vectors, 0, asked.guesses);
        check_finite(c, name, guesses.transposed ? view_transpose(guesses) : guesses);
    }
    return call_ok(c);
}

void dlai_start_subspace(call *c, view guesses, uint64_t seed, view x) {
    view given = view_cols(x, 0, guesses.cols.length);
    if (call_runs(c))
        dlai_fill_random(AS_MATRIX(x), mix_bits(seed));
    if (view_is_empty(given))
        return;
    view_copy(c, guesses, given);
    double largest = call_runs(c) ? dlai_largest_part(c, region_all(), given) : 0;
    if (!isfinite(largest))
        dlai_fill_random(AS_MATRIX(x), mix_bits(seed));
    else if (largest > 0)
        dlai_block_divide(view_local(given), largest);
}

bool dlai_guesses_are_outgrown(call *c, view start, view found) {
    RELEASE_ON_RETURN(c);
    int64_t count = found.cols.length;
    view overlaps = view_scratch_on(c, found.grid, found.type, count, count);
    dlai_gemm(c, 1, view_adjoint(start), found, 0, overlaps);
    double kept = dlai_norm(c, DLA_NORM_FROBENIUS, GENERAL, overlaps);
    return call_runs(c) && 2 * ((double)count - kept * kept) >= (double)(subspace_size(count) - count);
}

double dlai_worst_residual(call *c, view image, view x, const double *values, int64_t count, view spare) {
    RELEASE_ON_RETURN(c);
    double *squares = dlai_call_zeros(c, count, sizeof *squares);
    if (call_prepares(c))
        return 0;
    for (int64_t j = 0; j < axis_local(x.cols, count); j++) {
        int64_t col = axis_global(x.cols, j);
        block residual = column_at(view_local(spare), j);
        block_copy(column_at(view_local(image), j), residual);
        dlai_block_axpy(-values[col], column_at(view_local(x), j), residual);
        squares[col] = pow(dlai_block_nrm2(residual), 2);
    }
    sum_across(c->comm, block_of_doubles(squares, count));
    return sqrt(dlai_block_largest_part(block_of_doubles(squares, count)));
}
