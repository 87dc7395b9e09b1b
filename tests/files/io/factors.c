#include "dist/handles/operands.h"
#include "io/factor_file.h"
#include "support/files.h"
#include "support/systems.h"
#include <string.h>
#include <zlib.h>

static dla_factors *load(const char *path) {
    dla_factors *loaded;
    dla_grid *grid = draw_grid();
    dla_layout layout = draw_layout(grid);
    OK(dla_factors_load(grid, path, &layout, &loaded));
    return keep_factors(loaded);
}

static dense draw_system(dla_method method, dla_type type, int64_t n) {
    dense a = dense_random(type, n, n);
    if (method == DLA_CHOLESKY || method == DLA_CHOLESKY_PIVOTED)
        return dense_definite(type, n);
    if (method == DLA_TRIANGULAR)
        return dense_triangle(dense_definite(type, n), DLA_UPPER, 0);
    if (method == DLA_LDLT || method == DLA_LDLH)
        a = dense_sum(1, a, 1, dense_op(method == DLA_LDLT ? DLA_TRANS : DLA_CONJ_TRANS, a));
    return dense_rounded(type, a);
}

TEST(factor_files, round_trip) {
    SWEEP (32) {
        dla_method method = (dla_method)(DLA_LU + sweep_case % DLA_TRIANGULAR);
        dla_type type = draw_type();
        dense a = draw_system(method, type, draw_size(30));
        bool oblong = (method == DLA_LU || method_is_qr(method)) && draw(0, 2) == 0;
        a = oblong ? dense_random(type, a.rows, draw_size(30)) : a;
        dla_triangle part = method == DLA_TRIANGULAR ? DLA_UPPER : draw_triangle();
        const dla_factors *saved = factored(place(NULL, type, a), method, part);
        OK(dla_factors_save(saved, temporary_path("first")));
        const dla_factors *loaded = load(temporary_path("first"));
        CHECK(dense_equal(values_of(&loaded->matrix), values_of(&saved->matrix)));
        if (!oblong)
            check_factors_solve(a, loaded, type, draw_op(), 2);
        OK(dla_factors_save(loaded, temporary_path("second")));
        size_t sizes[2];
        const char *first = file_contents(temporary_path("first"), &sizes[0]);
        const char *second = file_contents(temporary_path("second"), &sizes[1]);
        CHECK(sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0);
        size_t entry_bytes = (size_t)(a.rows * a.cols * type_size(type));
        CHECK(((const factor_header *)(const void *)first)->entries_checksum ==
              crc32_z(0, (const Bytef *)first + sizes[0] - entry_bytes, entry_bytes));
    }
}

#define SAMPLE_FACTORS SAMPLES "/version1.factors"

/* The sample holds this matrix's LU factors, all of which are exact in binary. */
static dla_scalar sample_entries[] = {1, 4, 2, 2.5, 2, 5, 4, 8, 2};
static const dense sample_matrix = {3, 3, sample_entries};

BRIEF_TEST(factor_files, version_1_stays) {
    size_t sizes[2];
    const char *sample = file_contents(SAMPLE_FACTORS, &sizes[0]);
    check_factors_solve(sample_matrix, load(SAMPLE_FACTORS), DLA_F64, DLA_NO_TRANS, 2);
    const dla_factors *lu = factored(place(NULL, DLA_F64, sample_matrix), DLA_LU, DLA_LOWER);
    SURVIVES_ALLOCATION_FAILURES(dla_factors_save(lu, temporary_path("lu")));
    const char *written = file_contents(temporary_path("lu"), &sizes[1]);
    CHECK(sizes[0] == sizes[1] && memcmp(sample, written, sizes[0]) == 0);
    dla_factors *loaded;
    SURVIVES_ALLOCATION_FAILURES(dla_factors_load(dla_world(), SAMPLE_FACTORS, NULL, &loaded));
    keep_factors(loaded);
}

BRIEF_TEST(factor_files, version_2_stays) {
    dla_scalar gram[] = {1, -2 * I, 3, 2 * I, 20, 20 + 10 * I, 3, 20 - 10 * I, 71};
    const dla_factors *packed = load(SAMPLES "/version2-packed.factors");
    CHECK(dla_packed_triangle(dla_factors_matrix(packed)) == DLA_UPPER);
    check_factors_solve((dense){3, 3, gram}, packed, DLA_C128, DLA_NO_TRANS, 2);

    dla_matrix *x = place(dla_world(), DLA_F64, dense_constant(2, 1, 0));
    OK(dla_solve(load(SAMPLES "/version2-lq.factors"), DLA_NO_TRANS,
                 place(dla_world(), DLA_F64, dense_constant(1, 1, 25)), x));
    dense shortest = values_of(x);
    CHECK(cabs(shortest.entries[0] - 3) < 1e-14 && cabs(shortest.entries[1] - 4) < 1e-14);
}

static dla_status load_bytes(const char *bytes, size_t size) {
    dla_factors *loaded;
    return dla_factors_load(dla_world(), temporary_file("bad", bytes, size), NULL, &loaded);
}

BRIEF_TEST(factor_files, refusals) {
    size_t size;
    char *bytes = file_contents(SAMPLE_FACTORS, &size);
    for (size_t i = 0; i < size; i += world_size() == 1 ? 1 : 13) {
        bytes[i] ^= 4;
        FAILS(load_bytes(bytes, size), DLA_ERR_FORMAT, i < 8 ? "not a file of factors" : "damaged");
        bytes[i] ^= 4;
        FAILS(load_bytes(bytes, i), DLA_ERR_FORMAT, "cut short");
    }
    FAILS(load_bytes(bytes, size + 1), DLA_ERR_FORMAT, "too long");
    factor_header *h = (factor_header *)(void *)bytes;
    bytes[sizeof *h] = 3;
    h->lists_checksum = crc32_z(0, (const Bytef *)(h + 1), (size_t)factor_lists_bytes(h));
    for (h->version = 1; h->version <= 3; h->version++) {
        h->header_checksum = crc32_z(0, (const Bytef *)h, sizeof *h - 8);
        FAILS(load_bytes(bytes, size), DLA_ERR_FORMAT, h->version < 3 ? "pivots are not" : "version is 3");
    }
    dla_matrix *a;
    FAILS(dla_matrix_read(dla_world(), SAMPLE_FACTORS, DLA_F64, NULL, &a), DLA_ERR_FORMAT,
          "dla_factors_load");

    const char *path = temporary_path("singular");
    dla_factors *lu;
    a = place(NULL, DLA_F32, dense_constant(4, 4, 1));
    FAILS(dla_factor(a, DLA_LU, NULL, &lu), DLA_ERR_SINGULAR, "pivot 1");
    OK(dla_factors_save(keep_factors(lu), path));
    OK(dla_matrix_fill_identity(a));
    FAILS(dla_factors_save(lu, path), DLA_ERR_STALE, "written");
    FAILS(dla_solve(load(path), DLA_NO_TRANS, a, a), DLA_ERR_SINGULAR, "pivot 1");
}

static uint64_t fingerprint_of(dense values, dla_triangle part) {
    call c;
    const dla_matrix *a = place(draw_grid(), DLA_C64, values);
    CHECK(BEGIN_WITH(&c, {"a", a}));
    uint64_t fingerprint = dlai_fingerprint(&c, a->view, part);
    OK(dlai_call_end(&c));
    return fingerprint;
}

static dla_status resume(dla_factors *into, const char *path, factor_stamp *stamp) {
    call c;
    factor_input input;
    CHECK(BEGIN_WITH(&c, {"factors", &into->matrix}));
    if (dlai_factor_file_open(&c, &input, path) && dlai_factor_file_load(&c, &input, into, true))
        *stamp = (factor_stamp){input.header.columns_done, input.header.fingerprint};
    dlai_file_close(&input.file);
    return dlai_call_end(&c);
}

BRIEF_TEST(factor_files, unfinished_factors) {
    dense values = dense_random(DLA_C64, 20, 20);
    for (dla_triangle part = DLA_LOWER; part <= DLA_UPPER; part++)
        CHECK(fingerprint_of(values, part) == fingerprint_of(dense_triangle(values, part, NAN), part));
    CHECK(fingerprint_of(values, 0) != fingerprint_of(dense_op(DLA_TRANS, values), 0));
    factor_stamp stamp = {7, fingerprint_of(values, 0)};
    const char *path = temporary_path("checkpoint");
    const dla_factors *saved = factored(place(NULL, DLA_C64, values), DLA_LU, DLA_LOWER);
    call c;
    CHECK(BEGIN_WITH(&c, {"factors", &saved->matrix}));
    saving output = dlai_factor_file_plan(&c, saved, path);
    output.stamp = stamp;
    CHECK(dlai_call_agree(&c));
    dlai_factor_file_save(&output);
    output.stamp.columns_done = 9;
    dlai_factor_file_save(&output);
    OK(dlai_call_end(&c));
    dla_factors *into;
    FAILS(dla_factors_load(dla_world(), path, NULL, &into), DLA_ERR_FORMAT, "9 of 20 columns");

    into = factored(place(draw_grid(), DLA_C64, dense_identity(20)), DLA_LU, DLA_LOWER);
    size_t size;
    char *bytes = file_contents(path, &size);
    bytes[size - 1] ^= 1;
    FAILS(resume(into, temporary_file("bad", bytes, size), &stamp), DLA_ERR_FORMAT, "damaged");
    CHECK(dense_equal(values_of(&into->matrix), dense_identity(20)));
    stamp = (factor_stamp){0};
    OK(resume(into, path, &stamp));
    CHECK(stamp.columns_done == 9 && stamp.fingerprint == fingerprint_of(values, 0));
    check_factors_solve(values, into, DLA_C64, DLA_NO_TRANS, 1);
}
