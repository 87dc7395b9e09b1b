#include "core/memory.h"
#include "support/samples.h"

static void check_scope(dla_grid *grid, dla_scope scope) {
    int64_t expected[3] = {0, INT64_MIN, INT64_MAX};
    int first = -1;
    for (int rank = dla_grid_size(grid) - 1; rank >= 0; rank--) {
        int row, col;
        OK(dla_grid_position(grid, rank, &row, &col));
        CHECK(row < 0 || dla_grid_rank_at(grid, row, col) == rank);
        bool shares_line =
            row >= 0 && (scope == DLA_SCOPE_ROW ? row == dla_grid_row(grid) : col == dla_grid_col(grid));
        if (scope == DLA_SCOPE_ALL || rank == dla_grid_rank(grid) || shares_line) {
            expected[0] += rank;
            expected[1] = max64(expected[1], rank);
            expected[2] = first = rank;
        }
    }
    int64_t sum = dla_grid_rank(grid);
    int32_t largest = dla_grid_rank(grid);
    float smallest = (float)dla_grid_rank(grid);
    char bytes[300] = {[299] = (char)dla_grid_rank(grid)};
    OK(dla_grid_sum(grid, scope, DLA_I64, &sum, 1));
    OK(dla_grid_max(grid, scope, DLA_I32, &largest, 1));
    OK(dla_grid_min(grid, scope, DLA_F32, &smallest, 1));
    OK(dla_grid_broadcast(grid, scope, 0, DLA_BYTE, bytes, sizeof bytes));
    OK(dla_grid_barrier(grid, scope));
    CHECK(sum == expected[0] && largest == expected[1] && smallest == (float)expected[2] &&
          bytes[299] == first);
}

TEST(grid, collectives) {
    SWEEP (20) {
        dla_grid *grid = draw_grid();
        for (int scope = DLA_SCOPE_ALL; scope <= DLA_SCOPE_COL; scope++)
            check_scope(grid, (dla_scope)scope);
        double extremes[2] = {0};
        if (draw(0, world_size() - 1) == world_rank())
            extremes[0] = extremes[1] = NAN;
        OK(dla_grid_max(grid, DLA_SCOPE_ALL, DLA_F64, &extremes[0], 1));
        OK(dla_grid_min(grid, DLA_SCOPE_ALL, DLA_F64, &extremes[1], 1));
        CHECK(isnan(extremes[0]) && isnan(extremes[1]));
    }
}

TEST(grid, duplicates) {
    SWEEP (12) {
        dla_grid *original = draw_grid(), *copy;
        OK(dla_grid_set_broadcast(original, DLA_SCOPE_ROW, DLA_BROADCAST_TREE));
        SURVIVES_ALLOCATION_FAILURES(dla_grid_duplicate(original, &copy));
        CHECK(dla_grid_rank(copy) == dla_grid_rank(original) &&
              dla_grid_size(copy) == dla_grid_size(original));
        CHECK(dla_grid_rows(copy) == dla_grid_rows(original) &&
              dla_grid_cols(copy) == dla_grid_cols(original));
        CHECK(dla_grid_row(copy) == dla_grid_row(original) && dla_grid_col(copy) == dla_grid_col(original));
        dla_broadcast method;
        OK(dla_grid_get_broadcast(copy, DLA_SCOPE_ROW, &method));
        CHECK(method == DLA_BROADCAST_TREE);
        for (int scope = DLA_SCOPE_ALL; scope <= DLA_SCOPE_COL; scope++)
            check_scope(copy, (dla_scope)scope);

        dense values = dense_random(DLA_F64, 9, 7);
        dla_matrix *moved = lay(copy, DLA_F64, NULL, dense_constant(9, 7, 0));
        dla_grid_destroy(copy);
        OK(dla_redistribute(lay(original, DLA_F64, NULL, values), moved));
        CHECK(dense_equal(values_of(moved), values));
    }
    FAILS(dla_grid_duplicate(dla_world(), NULL), DLA_ERR_ARGUMENT, "grid is NULL");
}

BRIEF_TEST(grid, refusals) {
    dla_grid *grid;
    dla_scalar number = 0;
    FAILS(dla_grid_create(dla_world(), world_size() + 1, 1, &grid), DLA_ERR_ARGUMENT, "dla_grid_create");
    CHECK(grid == NULL);
    FAILS(dla_grid_create(NULL, 1, 1, &grid), DLA_ERR_ARGUMENT, "NULL");
    FAILS(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_C128, &number, 1), DLA_ERR_ARGUMENT, "DLA_C128");
    FAILS(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 9, DLA_C128, &number, 1), DLA_ERR_ARGUMENT, "root");
    if (world_size() > 1) {
        dla_matrix *a;
        FAILS(dla_matrix_create(dla_world(), DLA_F64, 4 + world_rank(), 4, NULL, &a), DLA_ERR_ARGUMENT,
              "differs between ranks");
        FAILS(world_rank() ? dla_grid_create(dla_world(), 0, 0, &grid)
                           : dla_matrix_create(dla_world(), DLA_F64, 4, 4, NULL, &a),
              DLA_ERR_ARGUMENT, "different functions");
    }
    SURVIVES_ALLOCATION_FAILURES(dla_grid_create(dla_world(), 0, 0, &grid));
    keep_grid(grid);
    SURVIVES_ALLOCATION_FAILURES(dla_grid_split(dla_world(), world_rank() % 2, &grid));
    keep_grid(grid);
}

BRIEF_TEST(grid, handles_outlive_their_parents) {
    dla_grid *grid;
    dla_matrix *a, *part;
    OK(dla_init(NULL, NULL));
    OK(dla_grid_split(dla_world(), 0, &grid));
    OK(dla_matrix_create(grid, DLA_F64, 9, 9, NULL, &a));
    OK(dla_matrix_view(a, 1, 1, 4, 4, &part));
    dla_grid_destroy(grid);
    dla_matrix_destroy(a);
    OK(dla_finalize());
    OK(dla_matrix_fill_identity(keep(part)));
    CHECK(dense_equal(values_of(part), dense_identity(4)));
}

/* Open MPI runs out of communicators at 65,536. */
BRIEF_TEST(grid, many_handles) {
    dla_grid *pair;
    OK(dla_grid_split(dla_world(), world_rank() < 2 ? 0 : -1, &pair));
    int64_t held = dlai_bytes_held();
    for (int cycle = 0; pair && cycle < 70000; cycle++) {
        dla_grid *grid;
        dla_matrix *a;
        OK(dla_grid_split(pair, 0, &grid));
        OK(dla_matrix_create(grid, DLA_F64, 3, 3, NULL, &a));
        dla_grid_destroy(grid);
        dla_matrix_destroy(a);
    }
    CHECK(dlai_bytes_held() == held);
    for (int count = 0; pair && count < 5000; count++)
        lay(pair, DLA_F32, NULL, dense_identity(2));
    dla_grid_destroy(pair);
}
