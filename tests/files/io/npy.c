/* tests/files/formats checks the format against NumPy itself. */
#include "core/block/entries.h"
#include "core/memory.h"
#include "core/settings.h"
#include "support/files.h"
#include <string.h>

static int follow(void *context, const char *task, double fraction) {
    CHECK(strcmp(task, "write") == 0 && fraction >= *(double *)context && fraction <= 1);
    *(double *)context = fraction;
    return 0;
}

TEST(npy, round_trip) {
    SWEEP (40) {
        dla_type type = draw_type();
        if (draw(0, 2) == 0) /* columns longer than a slice */
            dlai_tuning.tile_elements = draw(2, 9);
        dense values = dense_random(type, draw_size(60), draw_size(dlai_tuning.tile_elements < 10 ? 12 : 60));
        dla_write_options options = {.c_order = (int32_t)draw(0, 1), .flat = values.cols == 1 && draw(0, 1)};
        const char *path = temporary_path(draw(0, 1) ? "a.npy" : "a b:c.NPY");
        double fraction = 0;
        dla_matrix *a = place(NULL, type, values);
        dla_set_progress(follow, &fraction);
        OK(dla_matrix_write(a, path, &options));
        dla_set_progress(NULL, NULL);
        CHECK(fraction == 1);
        size_t size;
        char *bytes = file_contents(path, &size);
        block stored = block_packed(type, bytes + 128, values.rows, values.cols);
        if (options.c_order)
            stored = block_transpose(block_packed(type, stored.data, values.cols, values.rows));
        CHECK((int64_t)size == 128 + block_bytes(stored));
        EACH (values, i, j)
            CHECK(dlai_block_get(stored, i, j) == AT(values, i, j));
        CHECK(dense_equal(read_values(path, draw(0, 1) ? DLA_C128 : DLA_DEFAULT_TYPE), values));
    }
}

static const char *npy_file(const char *name, const char *dictionary, const void *data, size_t bytes) {
    char *contents = case_memory(200 + (int64_t)bytes, 1);
    int length = sprintf(contents, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(dictionary), 0, dictionary);
    memcpy(contents + length, data, bytes);
    return temporary_file(name, contents, (size_t)length + bytes);
}

#define SHAPED(shape) "{'descr': '<f8', 'fortran_order': True, 'shape': " shape "}"
#define TYPED(type) "{'descr': " type ", 'fortran_order': False, 'shape': (2, 2)}"

BRIEF_TEST(npy, headers_of_other_writers) {
    const char *path = npy_file("no suffix", "{\"shape\":(2L,2L,),\"fortran_order\":False,\"descr\":\">i2\"}",
                                "\0\1\xff\xfe\1\0\x80\0", 8);
    CHECK(dense_equal(read_values(path, DLA_F32), (dense){2, 2, (dla_scalar[]){1, 256, -2, -32768}}));
}

BRIEF_TEST(npy, malformed_files) {
    static const char *const cases[][2] = {
        {SHAPED("(2, 3)"), "cut short: it has"},
        {SHAPED("(2, 1)"), "too long"},
        {SHAPED("(2000000000, 2000000000)"), "cut short"},
        {SHAPED("(99999999999999999999, 0)"), "limit"},
        {SHAPED("(2, 2, 1)"), "3 dimensions"},
        {SHAPED("()"), "0 dimensions"},
        {SHAPED("(2, -2)"), "\"-2)}\" where a size"},
        {SHAPED("(2 2)"), "where ) should be"},
        {SHAPED("(2, 2), 'unit': 'm'"), "'unit' is unknown"},
        {SHAPED("(2, 2)}"), "its end"},
        {"{'descr': '<f8', 'shape': (4,)}", "lacks 'fortran_order'"},
        {"{'descr': '<f8", "quoted word"},
        {TYPED("'|O'"), "'|O'"},
        {TYPED("'<f16'"), "astype"},
        {TYPED("[('x', '<f8')]"), "named fields"},
    };
    const double data[4] = {1, 1e300, 3, 4};
    dla_matrix *a;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        FAILS(dla_matrix_read(dla_world(), npy_file("a.npy", cases[i][0], data, sizeof data), DLA_F64, NULL,
                              &a),
              DLA_ERR_FORMAT, cases[i][1]);
    static const char *const starts[][2] = {{"", "empty"},
                                            {"1 2\n", "not a .npy"},
                                            {"\x93NUM", "cut short"},
                                            {"\x93NUMPY\4\1....", "version 4.1"}};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        FAILS(dla_matrix_read(dla_world(), temporary_file("a.npy", starts[i][0], strlen(starts[i][0])),
                              DLA_F64, NULL, &a),
              DLA_ERR_FORMAT, starts[i][1]);
    const char *path = npy_file("a.npy", TYPED("'<f8'"), data, sizeof data);
    FAILS(dla_matrix_read(dla_world(), path, DLA_F32, NULL, &a), DLA_ERR_RANGE, "entry (0, 1) is too large");
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_read(dla_world(), path, DLA_C128, NULL, &a));
    keep(a);
    FAILS(dla_matrix_read(dla_world(), temporary_path("none.npy"), DLA_F64, NULL, &a), DLA_ERR_IO,
          "No such file");
    FAILS(dla_matrix_read(dla_world(), temporary_path("a.npz"), DLA_F64, NULL, &a), DLA_ERR_UNSUPPORTED,
          "archives");
    if (world_size() > 1)
        FAILS(dla_matrix_read(dla_world(), world_rank() ? path : "b.npy", DLA_F64, NULL, &a),
              DLA_ERR_ARGUMENT, "path differs");
}

BRIEF_TEST(npy, failed_write_keeps_the_old_file) {
    const char *path = temporary_path("a.npy");
    dla_matrix *large = place(NULL, DLA_F64, dense_random(DLA_F64, 99, 99));
    dla_matrix *small = place(NULL, DLA_F64, dense_identity(3));
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_write(small, path, NULL));
    FAILS(dla_matrix_write(large, path, &(dla_write_options){.flat = 1}), DLA_ERR_ARGUMENT, "single row");
    FAILS(dla_matrix_write(large, path, &(dla_write_options){.symmetry = DLA_SYMMETRIC}), DLA_ERR_ARGUMENT,
          "Matrix Market");
    FAILS(dla_matrix_write(large, temporary_path("none/a.npy"), NULL), DLA_ERR_IO, "No such file");
    check_write_to_full_disk(large, path, 70000, dense_identity(3));
}

BRIEF_TEST(npy, memory_and_long_names) {
    enum { N = 600 };
    char name[256] = "";
    snprintf(name, sizeof name, "%0251d.npy", 0);
    const char *path = temporary_path(name);
    int64_t usual = dlai_tuning.tile_elements;
    dlai_tuning.tile_elements = 500;
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), DLA_F64, N, N, NULL, &a));
    dlai_take_peak_bytes();
    OK(dla_matrix_write(keep(a), path, &(dla_write_options){.c_order = 1}));
    CHECK(dlai_take_peak_bytes() - dlai_bytes_held() < N * N * 8 / world_size() / 5);
    OK(dla_matrix_read(dla_world(), path, DLA_F64, NULL, &a));
    CHECK(dlai_take_peak_bytes() - dlai_bytes_held() < N * N * 8 / world_size() / 5);
    keep(a);
    dlai_tuning.tile_elements = usual;
}
