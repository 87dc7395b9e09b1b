#include "core/block/entries.h"
#include "support/samples.h"

typedef struct filler {
    dla_type type;
    dense added;
} filler;

static int add_values(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                      int64_t ld) {
    const filler *f = context;
    block b = {f->type, data, rows, cols, ld, false, false};
    EACH (b, i, j)
        dlai_block_set(b, i, j, dlai_block_get(b, i, j) + AT(f->added, row + i, col + j));
    return 0;
}

static void check_fills(dla_type type, dense values, dla_matrix *a) {
    filler f = {type, dense_random(type, values.rows, values.cols)};
    OK(dla_matrix_fill(a, add_values, &f));
    CHECK(dense_equal(values_of(a), dense_rounded(type, dense_sum(1, values, 1, f.added))));
    dla_scalar value = draw_scalar(type);
    OK(dla_matrix_fill_constant(a, value));
    CHECK(dense_equal(values_of(a), dense_constant(values.rows, values.cols, value)));
    OK(dla_matrix_fill_identity(a));
    CHECK(dense_equal(values_of(a), dense_part(dense_identity(40), 0, 0, values.rows, values.cols)));

    dla_matrix *other = place(draw_grid(), type, values);
    OK(dla_matrix_fill_random(a, 7));
    OK(dla_matrix_fill_random(other, 7));
    CHECK(dense_equal(values_of(a), values_of(other)));
    OK(dla_matrix_fill_random(other, 8));
    CHECK(values.rows * values.cols == 0 || !dense_equal(values_of(a), values_of(other)));
}

static void check_entry(dla_matrix *a, dense values) {
    int64_t row = draw(0, values.rows - 1);
    int64_t col = draw(0, values.cols - 1);
    dla_scalar got;
    OK(dla_matrix_get(a, row, col, &got));
    CHECK(got == AT(values, row, col));
    OK(dla_matrix_set(a, row, col, AT(values, row, col) = 5));
    CHECK(dense_equal(values_of(a), values));
    bool mine = dla_matrix_local_row(a, row) >= 0 && dla_matrix_local_col(a, col) >= 0;
    CHECK(mine == (dla_matrix_owner(a, row, col) == world_rank()));
    CHECK(!mine || dla_matrix_global_row(a, dla_matrix_local_row(a, row)) == row);

    dla_vector *line, *tail;
    OK(dla_matrix_view_row(a, row, &line));
    OK(dla_vector_view(keep_vector(line), col, values.cols - col, &tail));
    CHECK(dense_equal(values_of(dla_vector_matrix(keep_vector(tail))),
                      dense_part(values, row, col, 1, values.cols - col)));
    OK(dla_matrix_view_col(a, col, &line));
    CHECK(dense_equal(values_of(dla_vector_matrix(keep_vector(line))),
                      dense_part(values, 0, col, values.rows, 1)));
}

static void check_diagonal(dla_type type, dla_matrix *a, dense values) {
    dla_vector *d;
    dense expected = dense_constant(min64(values.rows, values.cols), 1, 0);
    OK(dla_vector_create(draw_grid(), type, expected.rows, NULL, &d));
    OK(dla_matrix_get_diagonal(a, keep_vector(d)));
    for (int64_t i = 0; i < expected.rows; i++) {
        AT(expected, i, 0) = AT(values, i, i);
        AT(values, i, i) *= 2;
    }
    CHECK(dense_equal(values_of(dla_vector_matrix(d)), expected));
    store_values(dla_vector_matrix(d), dense_sum(2, expected, 0, expected));
    OK(dla_matrix_set_diagonal(a, d));
    CHECK(dense_equal(values_of(a), values));
}

TEST(matrix, entries) {
    SWEEP (80) {
        dla_type type = draw_type();
        int64_t rows = draw_size(40);
        dense values = dense_random(type, rows, draw_size(40));
        dla_matrix *a = place(NULL, type, values);
        dla_matrix *alike;
        OK(dla_matrix_create_like(a, DLA_F32, &alike));
        CHECK(dense_norm(values_of(keep(alike))) == 0);
        EACH (values, i, j)
            CHECK(dla_matrix_owner(alike, i, j) == dla_matrix_owner(a, i, j));
        if (values.rows && values.cols)
            check_entry(a, values);
        check_diagonal(type, a, values);
        check_fills(type, values, a);
    }
}

static int fail_on_last_rank(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                             int64_t ld) {
    (void)context, (void)row, (void)col, (void)rows, (void)cols, (void)data, (void)ld;
    return world_rank() == world_size() - 1;
}

BRIEF_TEST(matrix, refusals) {
    dla_matrix *a;
    FAILS(dla_matrix_create(dla_world(), DLA_F64, -1, 2, NULL, &a), DLA_ERR_ARGUMENT, "-1");
    FAILS(dla_matrix_create(dla_world(), DLA_I32, 2, 2, NULL, &a), DLA_ERR_ARGUMENT, "DLA_I32");
    FAILS(dla_matrix_create(dla_world(), DLA_F64, 1 << 24, 1 << 24, NULL, &a), DLA_ERR_MEMORY, "bytes");
    FAILS(dla_matrix_create(dla_world(), DLA_F64, 2, 2, &(dla_layout){.reserved = {1}}, &a), DLA_ERR_ARGUMENT,
          "reserved");
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_create(dla_world(), DLA_F32, 200, 200, NULL, &a));
    dla_matrix *part;
    FAILS(dla_matrix_view(keep(a), 150, 0, 51, 1, &part), DLA_ERR_ARGUMENT, "200");
    FAILS(dla_matrix_fill_constant(a, I), DLA_ERR_ARGUMENT, "imaginary");
    FAILS(dla_matrix_set(a, 200, 0, 1), DLA_ERR_ARGUMENT, "row");
    FAILS(dla_matrix_fill(a, fail_on_last_rank, NULL), DLA_ERR_CALLBACK, "dla_matrix_fill");
    FAILS(dla_matrix_gather(a, 0, &part, 199), DLA_ERR_ARGUMENT, "ld");
}
