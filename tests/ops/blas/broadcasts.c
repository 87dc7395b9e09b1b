#include "support/operands.h"

static dense solve_by(dla_grid *grid, dla_broadcast method, dla_method factoring, const dla_layout *layout,
                      dense a) {
    OK(dla_grid_set_broadcast(grid, DLA_SCOPE_ALL, method));
    dla_matrix *x = lay(grid, DLA_F64, layout, dense_identity(a.rows));
    dla_factors *factors;
    OK(dla_factor(lay(grid, DLA_F64, layout, a), factoring, NULL, &factors));
    OK(dla_solve(keep_factors(factors), DLA_NO_TRANS, x, x));
    return values_of(x);
}

TEST(blas, broadcasts) {
    static const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_LDLT, DLA_QR};
    SWEEP (16) {
        dla_grid *grid = draw_grid();
        dla_layout layout = draw_layout(grid);
        int64_t n = draw(15, 40);
        dla_method factoring = methods[sweep_case % 4];
        dense a = mirrored(DLA_LOWER, DLA_TRANS, dense_random(DLA_F64, n, n));
        a = factoring == DLA_CHOLESKY ? with_diagonal(a, (double)n) : a;
        dense x = solve_by(grid, DLA_BROADCAST_NATIVE, factoring, &layout, a);
        CHECK_BELOW(solve_residual(DLA_F64, a, x, dense_identity(n)), THRESHOLD);
        CHECK(dense_equal(solve_by(grid, DLA_BROADCAST_TREE, factoring, &layout, a), x));
        CHECK(dense_equal(solve_by(grid, DLA_BROADCAST_RING, factoring, &layout, a), x));
        CHECK(dense_equal(solve_by(grid, DLA_BROADCAST_AUTO, factoring, &layout, a), x));
    }
    dla_grid *grid = draw_grid();
    dla_broadcast along_rows, along_cols;
    OK(dla_grid_set_broadcast(grid, DLA_SCOPE_ROW, DLA_BROADCAST_TREE));
    FAILS(dla_grid_set_broadcast(grid, DLA_SCOPE_COL, (dla_broadcast)4), DLA_ERR_ARGUMENT, "method");
    OK(dla_grid_get_broadcast(grid, DLA_SCOPE_ROW, &along_rows));
    OK(dla_grid_get_broadcast(grid, DLA_SCOPE_COL, &along_cols));
    CHECK(along_rows == DLA_BROADCAST_TREE && along_cols == DLA_BROADCAST_AUTO);
}
