#include "core/block/entries.h"
#include "core/settings.h"
#include "support/bands.h"

#include <string.h>

static void check_gather(band_sample s, const dla_matrix *a) {
    int64_t height = s.lower + s.upper + 1;
    int root = (int)draw(DLA_ALL_RANKS, world_size() - 1);
    band_sample junk = {s.type, s.lower, s.upper, dense_constant(s.values.rows, s.values.rows, NAN)};
    void *got = band_array(junk, height, NAN);
    OK(dla_band_gather(a, root, got, height));
    size_t bytes = (size_t)(height * s.values.rows * type_size(s.type));
    CHECK((root != DLA_ALL_RANKS && root != world_rank()) ||
          memcmp(got, band_array(s, height, 0), bytes) == 0);
}

static void check_diagonals(band_sample s, const dla_matrix *a) {
    int64_t n = s.values.rows;
    dla_matrix *copy = place_band(NULL, random_band(s.type, n, s.lower, s.upper));
    int64_t chosen = draw(-s.lower, s.upper);
    dense expected = values_of_band(copy);
    EACH (expected, i, j)
        AT(expected, i, j) = AT(j - i == chosen ? s.values : expected, i, j);
    void *entries = case_memory(n, type_size(s.type));
    int root = (int)draw(DLA_ALL_RANKS, world_size() - 1);
    OK(dla_band_gather_diagonal(a, chosen, root, entries));
    block got = block_packed(s.type, entries, n, 1);
    EACH (expected, i, j)
        if (j - i == chosen && (root == DLA_ALL_RANKS || root == world_rank()))
            CHECK(dlai_block_get(got, min64(i, j), 0) == AT(s.values, i, j));
    OK(dla_band_scatter_diagonal(copy, chosen, root, entries));
    CHECK(dense_equal(values_of_band(copy), expected));
}

static void check_from_dense(band_sample s) {
    int64_t last = max64(0, s.values.rows - 1);
    dla_matrix *whole = place(NULL, s.type, s.values);
    dla_matrix *a;
    OK(dla_band_from_dense(whole, DLA_NARROWEST, DLA_NARROWEST, &a));
    CHECK(dla_band_lower(keep(a)) == min64(s.lower, last) && dla_band_upper(a) == min64(s.upper, last));
    CHECK(dense_equal(values_of_band(a), s.values) && dla_band_lower(whole) == -1);
    OK(dla_band_from_dense(whole, DLA_NARROWEST, 0, &a));
    CHECK(dense_equal(values_of_band(keep(a)), dense_triangle(s.values, DLA_LOWER, 0)));
}

TEST(band, storage) {
    SWEEP (30) {
        band_sample s = draw_band();
        dlai_tuning.router_bytes *= 8;
        dla_matrix *a = place_band(NULL, s);
        CHECK(dla_band_lower(a) == s.lower && dla_band_upper(a) == s.upper);
        CHECK(dla_matrix_rows(a) == s.values.rows && dla_matrix_cols(a) == s.values.rows);
        CHECK(dense_equal(values_of_band(a), s.values));
        check_gather(s, a);
        check_diagonals(s, a);
        check_from_dense(s);
    }
}

BRIEF_TEST(band, refusals) {
    dla_matrix *a = place_band(dla_world(), random_band(DLA_F64, 20, 2, 1));
    dla_matrix *whole = lay(dla_world(), DLA_F64, NULL, dense_identity(20));
    dla_matrix *made;
    double entries[80] = {0};
    FAILS(dla_matrix_view(a, 0, 0, 2, 2, &made), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_matrix_local(a, &(dla_local){0}), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_matrix_create_like(a, DLA_F64, &made), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_redistribute(a, whole), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_redistribute(whole, a), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_matrix_write(a, temporary_path("a.mtx"), NULL), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_trsm(DLA_LEFT, DLA_LOWER, DLA_NO_TRANS, DLA_UNIT, 1, a, whole), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_band_to_dense(a, a), DLA_ERR_UNSUPPORTED, "band");
    FAILS(dla_band_scatter(whole, 0, entries, 4), DLA_ERR_ARGUMENT, "dense");
    FAILS(dla_band_scatter(a, 0, entries, 3), DLA_ERR_ARGUMENT, "ld");
    FAILS(dla_band_scatter_diagonal(a, 2, 0, entries), DLA_ERR_ARGUMENT, "from -2 to 1");
    FAILS(dla_matrix_create_band(dla_world(), DLA_F64, 9, -1, 1, &made), DLA_ERR_ARGUMENT, "lower bandwidth");
    FAILS(dla_matrix_create_band(dla_world(), DLA_F64, 9, 1, INT64_MAX, &made), DLA_ERR_UNSUPPORTED, "limit");
    FAILS(dla_matrix_create_band(dla_world(), DLA_C128, INT32_MAX, 1 << 28, 1 << 28, &made), DLA_ERR_MEMORY,
          "bytes");
    if (world_size() > 1)
        FAILS(dla_matrix_create_band(dla_world(), DLA_F64, 9, world_rank(), 1, &made), DLA_ERR_ARGUMENT,
              "differs");
    SURVIVES_ALLOCATION_FAILURES(dla_band_from_dense(whole, 1, DLA_NARROWEST, &made));
    keep(made);
    SURVIVES_ALLOCATION_FAILURES(dla_band_to_dense(made, whole));
    CHECK(dense_equal(values_of(whole), dense_identity(20)));
}

TEST(band, sums) {
    SWEEP (60) {
        band_sample a = draw_band();
        dla_op op = draw_op();
        int64_t lower = op == DLA_NO_TRANS ? a.lower : a.upper, n = a.values.rows;
        int64_t upper = a.lower + a.upper - lower + draw(0, 1) * draw(0, 20);
        band_sample b = random_band(a.type, n, lower + draw(0, 2), upper);
        dla_matrix *from = place_band(NULL, a), *to = place_band(NULL, b);
        dla_scalar alpha = draw_scalar(a.type), beta = draw_scalar(a.type);
        if (beta == 0)
            OK(dla_scale(NAN, to));
        OK(dla_add(op, alpha, from, beta, to));
        OK(dla_add(DLA_NO_TRANS, 1, to, 1, to));
        OK(dla_scale(-2, to));
        dense expected = dense_op(op, a.values);
        EACH (b.values, i, j)
            AT(b.values, i, j) = -4 * (alpha * AT(expected, i, j) + beta * AT(b.values, i, j));
        CHECK_BELOW(scaled_error(a.type, values_of_band(to), b.values, (double)(4 * n)), THRESHOLD);
        if (b.lower > a.lower && n > b.lower)
            FAILS(dla_add(DLA_NO_TRANS, 1, to, 1, from), DLA_ERR_ARGUMENT, "bandwidths");
    }
}
