#include "core/block/entries.h"
#include "support/bands.h"

static dense within_band(band_sample s, dense whole) {
    EACH (whole, i, j)
        if (AT(s.values, i, j) == 0)
            AT(whole, i, j) = 0;
    return whole;
}

static int add_sample(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                      int64_t ld) {
    const band_sample *s = context;
    block part = {s->type, data, rows, cols, .ld = ld};
    CHECK(ld >= rows);
    EACH (part, i, j)
        dlai_block_set(part, i, j, dlai_block_get(part, i, j) + AT(s->values, row + i, col + j));
    return 0;
}

static void check_one_entry(band_sample s, dla_matrix *a) {
    int64_t n = s.values.rows;
    int64_t row = draw(0, n - 1);
    int64_t col = max64(0, min64(n - 1, row + draw(-s.lower - 1, s.upper + 1)));
    dla_scalar value;
    OK(dla_matrix_get(a, row, col, &value));
    CHECK(value == 2 * AT(s.values, row, col) && dla_matrix_local_row(a, row) == -1);
    if (value == 0) {
        FAILS(dla_matrix_set(a, row, col, 1), DLA_ERR_ARGUMENT, "outside the band");
        OK(dla_matrix_set(a, row, col, 0));
        return;
    }
    OK(dla_matrix_set(a, row, col, world_rank() == dla_matrix_owner(a, row, col) ? 7 : 8));
    CHECK(AT(values_of_band(a), row, col) == 7);
}

TEST(band, entries) {
    SWEEP (12) {
        band_sample s = draw_band();
        int64_t n = s.values.rows;
        dla_matrix *a = place_band(dla_world(), s);
        OK(dla_matrix_fill(a, add_sample, &s));
        CHECK(dense_equal(values_of_band(a), dense_sum(1, s.values, 1, s.values)));
        if (n > 0)
            check_one_entry(s, a);
        OK(dla_matrix_fill_constant(a, 3));
        CHECK(dense_equal(values_of_band(a), within_band(s, dense_constant(n, n, 3))));
        OK(dla_matrix_fill_identity(a));
        CHECK(dense_equal(values_of_band(a), dense_identity(n)));
        dla_matrix *whole = lay(dla_world(), s.type, NULL, s.values);
        OK(dla_matrix_fill_random(whole, 5));
        OK(dla_matrix_fill_random(a, 5));
        CHECK(dense_equal(values_of_band(a), within_band(s, values_of(whole))));
    }
}
