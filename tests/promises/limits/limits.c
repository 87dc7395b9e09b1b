/* What docs/limits.md states. The file readers' limits are tested with the readers. */
#include "core/memory.h"
#include "support/systems.h"
#include <malloc.h>
#include <string.h>

static const int64_t TOO_MANY = MAX_DIMENSION + INT64_C(1);

static dla_matrix *zeros(dla_type type, int64_t rows, int64_t cols) {
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), type, rows, cols, NULL, &a));
    return keep(a);
}

static dla_vector *zero_vector(dla_type type, int64_t length) {
    dla_vector *x;
    OK(dla_vector_create(dla_world(), type, length, NULL, &x));
    return keep_vector(x);
}

static void check_sizes(void) {
    dla_grid *world = dla_world();
    dla_matrix *a;
    dla_vector *x;
    FAILS(dla_matrix_create(world, DLA_F32, TOO_MANY, 0, NULL, &a), DLA_ERR_UNSUPPORTED, "2147483647");
    FAILS(dla_matrix_create(world, DLA_F32, 1, INT64_MAX, NULL, &a), DLA_ERR_UNSUPPORTED, "2147483647");
    FAILS(dla_vector_create(world, DLA_F32, TOO_MANY, NULL, &x), DLA_ERR_UNSUPPORTED, "2147483647");
    FAILS(dla_matrix_wrap(world, DLA_F32, 1, 1, NULL, &(float){0}, TOO_MANY, &a), DLA_ERR_UNSUPPORTED,
          "2147483647");
    FAILS(dla_matrix_create_band(world, DLA_F32, TOO_MANY, 1, 1, &a), DLA_ERR_UNSUPPORTED, "2147483647");
    FAILS(dla_matrix_create_band(world, DLA_F32, MAX_DIMENSION, 1 << 29, 0, &a), DLA_ERR_UNSUPPORTED,
          "536870911");
    FAILS(dla_matrix_create_band(world, DLA_C128, MAX_DIMENSION, (1 << 29) - 1, (1 << 29) - 1, &a),
          DLA_ERR_MEMORY, "bytes");
    FAILS(dla_matrix_create(world, DLA_C128, MAX_DIMENSION, MAX_DIMENSION, NULL, &a), DLA_ERR_MEMORY,
          "bytes");
}

/* Each rank's share would fit by itself. */
static void check_host_memory(void) {
    dla_matrix *a;
    int64_t n = (int64_t)sqrt(1.1 * (double)dlai_host_memory() / sizeof(double));
    FAILS(dla_matrix_create(dla_world(), DLA_F64, n, n, NULL, &a), DLA_ERR_MEMORY, "bytes");
}

/* 2^24 + 1 would have been rounded to 2^24, and so have reached another entry. */
static void check_float_indices(void) {
    enum { FIRST_INEXACT = 1 << 24 };
    dla_vector *from = zero_vector(DLA_F32, FIRST_INEXACT + 2);
    dla_vector *to = zero_vector(DLA_F32, 1);
    dla_vector *map = zero_vector(DLA_F32, 1);
    OK(dla_matrix_set(dla_vector_matrix(map), 0, 0, FIRST_INEXACT - 1));
    OK(dla_vector_take(from, map, to));
    OK(dla_matrix_set(dla_vector_matrix(map), 0, 0, FIRST_INEXACT + 1));
    FAILS(dla_vector_take(from, map, to), DLA_ERR_UNSUPPORTED, "DLA_F64");
    map = zero_vector(DLA_F64, 1);
    OK(dla_matrix_set(dla_vector_matrix(map), 0, 0, FIRST_INEXACT + 1));
    OK(dla_vector_add_at(to, map, from));
}

static double bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* MPI has allocations of its own, and cannot start again. */
static void check_kept_workspace(void) {
    if (strcmp(dla_backend(), "serial") != 0)
        return;
    dlai_drop_spares();
    double before = bytes_in_use();
    for (int64_t i = 0; i < 20; i++) {
        workspace w = {0};
        dlai_workspace_adopt(&w, dlai_allocate((2 << 20) + i, false));
        dlai_workspace_free(&w);
    }
    CHECK_BELOW(bytes_in_use() - before, 16 << 20);
    OK(dla_finalize());
    CHECK_BELOW(bytes_in_use() - before, 1 << 20);
    OK(dla_init(NULL, NULL));
}

BRIEF_TEST(limits, refusals) {
    check_kept_workspace();
    check_sizes();
    check_host_memory();
    check_float_indices();
}

static void check_entry(const dla_matrix *a, int64_t row, int64_t col, dla_scalar expected) {
    dla_scalar value;
    OK(dla_matrix_get(a, row, col, &value));
    CHECK(value == expected);
}

static int number_entries(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                          int64_t ld) {
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            ((double *)data)[i + j * ld] = (double)(row + i + (col + j) * *(int64_t *)context);
    return 0;
}

TEST_ON(limits, large_messages, 2) {
    int64_t n = 16385;
    dla_matrix *a = zeros(DLA_F64, n, n);
    OK(dla_matrix_fill(a, number_entries, &n));
    double *whole = case_memory(n * n, sizeof *whole);
    OK(dla_matrix_gather(a, 0, whole, n));
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, whole, n * n));
    for (int64_t i = 0; i < n * n; i++)
        CHECK(whole[i] == (double)i);
}

BRIEF_TEST(limits, large_matrix) {
    enum { N = 46341 };
    dla_matrix *a = zeros(DLA_F32, N, N);
    OK(dla_matrix_set(a, N - 1, N - 1, 3));
    check_entry(a, N - 1, N - 1, 3);
    check_entry(a, N - 2, N - 1, 0);
    double norm;
    OK(dla_norm(DLA_NORM_ONE, a, &norm));
    CHECK(norm == 3);
}

BRIEF_TEST(limits, large_vector) {
    dla_vector *x = zero_vector(DLA_F32, MAX_DIMENSION);
    OK(dla_matrix_set(dla_vector_matrix(x), MAX_DIMENSION - 1, 0, -3));
    dla_scalar square;
    int64_t index;
    OK(dla_dot(x, x, &square));
    OK(dla_iamax(x, &index));
    CHECK(square == 9 && index == MAX_DIMENSION - 1);
}
