#include "core/block/entries.h"
#include "support/bands.h"

static block array_of(dla_type type, dense values) {
    int64_t ld = values.rows + draw(1, 3);
    block b = {type, case_memory(ld * values.cols, type_size(type)), values.rows, values.cols, ld, false,
               false};
    EACH (b, i, j)
        dlai_block_set(b, i, j, AT(values, i, j));
    return b;
}

static bool array_equals(block b, dense values) {
    EACH (b, i, j)
        if (dlai_block_get(b, i, j) != AT(values, i, j))
            return false;
    return true;
}

static void check_whole_arrays(dla_type type, dense values, dla_matrix *a) {
    int root = (int)draw(DLA_ALL_RANKS, world_size() - 1);
    bool has_array = root == DLA_ALL_RANKS || root == world_rank();
    dense other = dense_random(type, values.rows, values.cols);
    block array = array_of(type, other);
    OK(dla_matrix_gather(a, root, has_array ? array.data : NULL, has_array ? array.ld : 0));
    CHECK(!has_array || array_equals(array, values));
    array = array_of(type, other);
    OK(dla_matrix_scatter(a, root, has_array ? array.data : NULL, has_array ? array.ld : 0));
    CHECK(dense_equal(values_of(a), other));
}

static void check_row_major_arrays(dla_type type, dense values, dla_matrix *a) {
    int root = (int)draw(DLA_ALL_RANKS, world_size() - 1);
    bool has_array = root == DLA_ALL_RANKS || root == world_rank();
    dense by_rows = dense_op(DLA_TRANS, values);
    block array = array_of(type, by_rows);
    OK(dla_matrix_scatter_row_major(a, root, has_array ? array.data : NULL, has_array ? array.ld : 0));
    CHECK(dense_equal(values_of(a), values));
    array = array_of(type, dense_constant(values.cols, values.rows, 7));
    OK(dla_matrix_gather_row_major(a, root, has_array ? array.data : NULL, has_array ? array.ld : 0));
    CHECK(!has_array || array_equals(array, by_rows));
    if (values.rows > 0 && values.cols > 0)
        FAILS(dla_matrix_gather_row_major(a, root, array.data, values.cols - 1), DLA_ERR_ARGUMENT,
              "with rows of");
}

static void check_listed_rows(dla_type type, dense values, dla_matrix *a) {
    int64_t *rows = case_memory(values.rows, sizeof *rows);
    int64_t count = 0;
    for (int64_t row = values.rows - 1; row >= 0; row--) {
        int64_t lister = draw(0, world_size());
        if (lister == world_rank() || lister == world_size())
            rows[count++] = row;
    }
    dense mine = dense_constant(count, values.cols, 0);
    block received = array_of(type, mine);
    EACH (mine, i, j)
        AT(mine, i, j) = AT(values, rows[i], j);
    block sent = array_of(type, mine);
    OK(dla_matrix_scatter_rows(a, rows, count, sent.data, sent.ld));
    CHECK(dense_equal(values_of(a), values));
    OK(dla_matrix_gather_rows(a, rows, count, received.data, received.ld));
    CHECK(array_equals(received, mine));
}

TEST(transfer, arrays) {
    SWEEP (60) {
        dla_type type = draw_type();
        int64_t rows = draw_size(50);
        dense values = dense_random(type, rows, draw_size(50));
        dla_matrix *a = place(NULL, type, values);
        check_whole_arrays(type, values, a);
        check_listed_rows(type, values, a);
        check_row_major_arrays(type, dense_random(type, values.rows, values.cols), a);
    }
}

TEST(transfer, clones) {
    SWEEP (60) {
        band_sample s = draw_band();
        bool is_band = draw(0, 1);
        dla_matrix *a = is_band ? place_band(NULL, s) : place(NULL, s.type, s.values), *copy;
        dla_type type = draw_type();
        type = type_is_complex(s.type) && !type_is_complex(type) ? DLA_DEFAULT_TYPE : type;
        OK(dla_matrix_clone(a, type, &copy));
        type = type ? type : s.type;
        CHECK(dla_matrix_type(keep(copy)) == type && dla_band_lower(copy) == dla_band_lower(a));
        int64_t last = s.values.rows - 1;
        CHECK(dla_matrix_owner(copy, last, last) == dla_matrix_owner(a, last, last));
        OK(dla_matrix_fill_constant(a, 1));
        CHECK(dense_equal(is_band ? values_of_band(copy) : values_of(copy), dense_rounded(type, s.values)));
        if (last < 0 || type_is_single(s.type))
            continue;
        int64_t col = draw(0, last), row = min64(last, col + s.lower);
        OK(dla_matrix_set(a, row, col, 1e300));
        FAILS(dla_matrix_clone(a, DLA_C64, &copy), DLA_ERR_RANGE, "of a");
        CHECK(!copy && dla_error_row() == row && dla_error_col() == col);
    }
}

TEST(transfer, layouts_and_types) {
    SWEEP (150) {
        dla_type from = draw_type();
        dla_type to = draw_type();
        int64_t rows = draw_size(70);
        dense values = dense_random(type_is_complex(to) ? from : DLA_F64, rows, draw_size(70));
        values = dense_rounded(from, values);
        dla_matrix *a = place(NULL, from, values);
        dla_op op = draw_op();
        dense expected = dense_rounded(to, dense_op(op, values));
        dla_matrix *b =
            place(draw(0, 1) ? draw_grid() : NULL, to, dense_constant(expected.rows, expected.cols, NAN));
        OK(op == DLA_NO_TRANS ? dla_redistribute(a, b) : dla_transpose(op, a, b));
        OK(dla_redistribute(a, a));
        CHECK(dense_equal(values_of(b), expected) && dense_equal(values_of(a), values));
    }
}

TEST(transfer, groups) {
    SWEEP (30) {
        int groups = (int)draw(1, min64(3, world_size()));
        int color = world_rank() < groups + draw(0, 3) ? world_rank() % groups : -1;
        dla_grid *grid;
        OK(dla_grid_split(dla_world(), color, &grid));
        keep_grid(grid);
        dla_type type = draw_type();
        int64_t rows = draw_size(30);
        dense values = dense_random(type, rows, draw_size(30));
        dense zeros = dense_constant(values.rows, values.cols, 0);
        dla_matrix *whole = place(NULL, type, values);
        dla_matrix *mine =
            grid ? lay(grid, type, &(dla_layout){.block_rows = 2 + color, .block_cols = 3}, zeros) : NULL;
        OK(dla_redistribute(whole, mine));
        CHECK(!mine || dense_equal(values_of(mine), values));

        store_values(whole, zeros);
        OK(dla_redistribute(color == groups - 1 ? mine : NULL, whole));
        CHECK(dense_equal(values_of(whole), values));
        OK(dla_redistribute_sum(mine, whole));
        CHECK(dense_equal(values_of(whole), dense_rounded(type, dense_sum(groups, values, 0, values))));
        if (groups > 1)
            FAILS(dla_redistribute(mine, whole), DLA_ERR_ARGUMENT, "dla_redistribute_sum");
    }
}

BRIEF_TEST(transfer, refusals) {
    dense values = dense_random(DLA_F32, 70, 70);
    AT(values, 66, 3) = 1e300;
    dla_matrix *wide = place(NULL, DLA_C128, values);
    dla_matrix *narrow = place(NULL, DLA_F32, dense_identity(70));
    FAILS(dla_redistribute(wide, narrow), DLA_ERR_RANGE, "too large");
    CHECK(dla_error_row() == 66 && dla_error_col() == 3);
    OK(dla_matrix_set(wide, 66, 3, I));
    FAILS(dla_redistribute(wide, narrow), DLA_ERR_RANGE, "imaginary");
    FAILS(dla_transpose(DLA_TRANS, narrow, narrow), DLA_ERR_ARGUMENT, "overlap");
    FAILS(dla_redistribute(narrow, place(NULL, DLA_F32, dense_identity(7))), DLA_ERR_ARGUMENT, "70");
    CHECK(dense_equal(values_of(narrow), dense_identity(70)));
    SURVIVES_ALLOCATION_FAILURES(dla_redistribute(narrow, wide));
    CHECK(dense_equal(values_of(wide), dense_identity(70)));
}

/* The blocks of these views lie alike, so nothing but their origins differs. */
TEST_ON(transfer, views_that_differ, 2) {
    if (world_size() == 1)
        return;
    dla_matrix *a = lay(dla_world(), DLA_F64, &(dla_layout){.block_rows = 1, .block_cols = 1},
                        dense_constant(4, 4, 0)),
               *half;
    OK(dla_matrix_view(a, 2 * (int64_t)world_rank(), 0, 2, 4, &half));
    FAILS(dla_matrix_fill_constant(keep(half), 1), DLA_ERR_ARGUMENT, "where a view begins differs");
    FAILS(dla_redistribute(half, place(NULL, DLA_F64, dense_constant(2, 4, 0))), DLA_ERR_ARGUMENT,
          "different matrices");
}
