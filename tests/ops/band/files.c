#include "core/settings.h"
#include "support/bands.h"

#include <string.h>

static const char *file_of(const char *text) {
    return temporary_file("band.mtx", text, strlen(text));
}

static void check_round_trip(void) {
    band_sample s = draw_band();
    int64_t last = max64(0, s.values.rows - 1);
    dla_write_options options = {.format = draw(0, 3) ? DLA_FORMAT_COORDINATE : DLA_FORMAT_ARRAY};
    if (draw(0, 1)) {
        options.symmetry = DLA_SKEW_SYMMETRIC;
        s.values = dense_rounded(s.type, dense_sum(1, s.values, -1, dense_op(DLA_TRANS, s.values)));
        s.lower = s.upper = max64(s.lower, s.upper);
    }
    const char *path = temporary_path("a.mtx");
    dlai_tuning.router_bytes *= 8;
    OK(dla_matrix_write(lay(dla_world(), s.type, NULL, s.values), path, &options));
    dla_matrix *a;
    OK(dla_matrix_read_band(draw_grid(), path, s.type, 0, &a));
    CHECK(dla_band_lower(keep(a)) == min64(s.lower, last) && dla_band_upper(a) == min64(s.upper, last));
    CHECK(dense_equal(values_of_band(a), s.values));
}

BRIEF_TEST(band, files) {
    SWEEP (12)
        check_round_trip();
    dla_matrix *a;
    const char *path = file_of("%%MatrixMarket matrix coordinate real general\n"
                               "3000000 3000000 3\n1 3000000 0\n3000000 2999999 2\n3000000 2999999 3\n");
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_read_band(dla_world(), path, DLA_DEFAULT_TYPE, 0.1, &a));
    double norm;
    OK(dla_norm(DLA_NORM_MAX, keep(a), &norm));
    CHECK(dla_band_lower(a) == 1 && dla_band_upper(a) == 0 && dla_matrix_type(a) == DLA_F64 && norm == 5);
    path = file_of("%%MatrixMarket matrix coordinate real symmetric\n4 4 2\n2 1 1\n1 2 1\n");
    FAILS(dla_matrix_read_band(dla_world(), path, DLA_F64, 0, &a), DLA_ERR_FORMAT, "both listed");
    FAILS(dla_matrix_read_band(dla_world(), path, DLA_F64, 0.4, &a), DLA_ERR_UNSUPPORTED, "wider");
    path = file_of("%%MatrixMarket matrix coordinate real general\n4 3 0\n");
    FAILS(dla_matrix_read_band(dla_world(), path, DLA_F64, 0, &a), DLA_ERR_UNSUPPORTED, "square");
    path = file_of("%%MatrixMarket matrix coordinate real general\n4 4 2\n1 1 1\n");
    FAILS(dla_matrix_read_band(dla_world(), path, DLA_F64, 0, &a), DLA_ERR_FORMAT, "band.mtx");
    CHECK(!a);
}
