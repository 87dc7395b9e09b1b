/* Matrices that live on the GPU, and arrays there that are wrapped. */
#include "core/device/bus.h"
#include "ops/device/checks.h"

#include <pthread.h>

/* As the program's own CUDA would copy them. */
static void copy_entries(bool up, dla_type type, dla_local there, void *packed) {
    block host = block_packed(type, packed, there.rows, there.cols), device = host;
    device.data = there.data;
    device.ld = there.ld;
    CHECK(dlai_session_begin(&(failure){0}));
    up ? dlai_upload(COPYING, host, device) : dlai_download(COPYING, device, host);
    dlai_await_downloads();
    dlai_await_device();
    dlai_session_end();
}

static void release_array(void *array) {
    dlai_gpu->release(array, false);
}

static dla_matrix *wrapped(const dla_matrix *model, dla_local array) {
    dla_layout layout;
    dla_matrix *a;
    OK(dla_matrix_layout(model, &layout));
    layout.memory = DLA_MEMORY_DEVICE;
    OK(dla_matrix_wrap(dla_matrix_grid(model), dla_matrix_type(model), dla_matrix_rows(model),
                       dla_matrix_cols(model), &layout, array.data, array.ld, &a));
    return keep(a);
}

TEST_ON(device, wrapped_arrays, 3, 4) {
    SWEEP (24) {
        dla_type type = draw_type();
        dla_method method = GPU_METHODS[sweep_case % 3];
        dla_grid *grid = draw_grid();
        dla_layout layout = draw_layout(grid);
        dense values = dense_for(method, DLA_LOWER, type, draw(1, 40));
        dla_matrix *host = lay(grid, type, &layout, values);
        dla_local mine, array, lent;
        OK(dla_matrix_local(host, &mine));
        array = (dla_local){NULL, mine.rows, mine.cols, .ld = mine.rows + draw(1, 5)};
        if (mine.rows > 0 && mine.cols > 0)
            array.data =
                defer(release_array, dlai_gpu->allocate(array.ld * array.cols * type_size(type), false));
        copy_entries(true, type, array, mine.data);
        dla_matrix *a = wrapped(host, array), *twin = wrapped(host, array);
        OK(dla_matrix_local(a, &lent));
        CHECK(lent.data == array.data && (!array.data || lent.ld == array.ld) && lives_on_gpu(a));
        CHECK(dense_equal(values_of(twin), values));
        FAILS(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, 0, twin), DLA_ERR_ARGUMENT, "c overlaps a");

        dla_factors *f = factored(a, method, DLA_LOWER);
        check_factors_solve(values, f, type, draw_op(), 3);
        copy_entries(false, type, array, mine.data);
        CHECK(dense_equal(values_of(host), values_of(a)));
        if (draw(0, 1))
            OK(dla_scale(1, twin));
        else
            copy_entries(true, type, array, case_memory(mine.rows * mine.cols, type_size(type)));
        FAILS(dla_solve(f, DLA_NO_TRANS, host, host), DLA_ERR_STALE, "has been written to");
    }
}

TEST_ON(device, arrays_in_the_other_memory_are_refused, 2) {
    dla_grid *alone;
    dla_local there;
    dla_matrix *a;
    double here[4];
    OK(dla_grid_split(dla_world(), world_rank(), &alone));
    OK(dla_matrix_local(lay(keep_grid(alone), DLA_F64, &ON_GPU, dense_identity(2)), &there));
    FAILS(dla_matrix_wrap(alone, DLA_F64, 2, 2, &ON_GPU, here, 2, &a), DLA_ERR_ARGUMENT,
          "not in the memory of GPU 0");
    FAILS(dla_matrix_wrap(alone, DLA_F64, 2, 2, NULL, there.data, 2, &a), DLA_ERR_ARGUMENT,
          "data is on a GPU");
    FAILS(dla_matrix_scatter(lay(alone, DLA_F64, NULL, dense_identity(2)), 0, there.data, 2),
          DLA_ERR_ARGUMENT, "data is on a GPU");
    FAILS(dla_matrix_wrap(alone, DLA_C128, 1, 1, &ON_GPU, (char *)there.data + 8, 1, &a), DLA_ERR_ARGUMENT,
          "a multiple of 16 bytes");
    FAILS(dla_matrix_create(alone, DLA_F64, 2, 2, &(dla_layout){.memory = 2}, &a), DLA_ERR_ARGUMENT,
          "memory is 2");
    if (world_size() > 1)
        FAILS(dla_matrix_create(dla_world(), DLA_F64, 2, 2, world_rank() ? &ON_GPU : NULL, &a),
              DLA_ERR_ARGUMENT, "layout differs");
}

static void check_moved(stand_in_counts before, const dla_matrix *a, int up, int down) {
    stand_in_counts used = counts_since(before);
    int64_t share = block_bytes(view_local(a->view));
    CHECK(used.bytes_to_device == up * share && used.bytes_to_host == down * share);
}

TEST_ON(device, copies_cross_the_bus_at_most_once, 4) {
    SWEEP (12) {
        dla_type type = draw_type();
        dla_grid *grid = draw_grid();
        dla_layout layout = {draw(1, 9), draw(1, 9), .memory = DLA_MEMORY_HOST};
        dense values = dense_random(type, draw_size(50), draw_size(50));
        dla_matrix *host = lay(grid, type, &layout, values), *a, *b, *c;
        layout.memory = DLA_MEMORY_DEVICE;
        stand_in_counts before = counts_now();
        OK(dla_matrix_create(grid, type, values.rows, values.cols, &layout, &a));
        OK(dla_matrix_create_like(keep(a), type, &b));
        check_moved(before, a, 0, 0);
        OK(dla_redistribute(host, a));
        OK(dla_redistribute(a, keep(b)));
        OK(dla_matrix_clone(b, type, &c));
        OK(dla_matrix_fill_constant(host, 0));
        check_moved(before, a, 1, 0);
        OK(dla_redistribute(keep(c), host));
        check_moved(before, a, 1, 1);
        CHECK(lives_on_gpu(b) && lives_on_gpu(c) && dense_equal(values_of(host), values));
    }
}

TEST_ON(device, files_and_vectors, 3) {
    dense values = dense_for(DLA_LU, DLA_LOWER, DLA_C128, 30);
    dla_matrix *a, *packed;
    dla_factors *f;
    dla_vector *x, *y;
    const char *const paths[] = {temporary_path("a.npy"), temporary_path("a.mtx")};
    for (int i = 0; i < 2; i++) {
        OK(dla_matrix_write(lay(dla_world(), DLA_C128, &ON_GPU, values), paths[i], NULL));
        OK(dla_matrix_read(dla_world(), paths[i], DLA_DEFAULT_TYPE, &ON_GPU, &a));
        CHECK(lives_on_gpu(keep(a)) && dense_equal(values_of(a), values));
    }
    OK(dla_factors_save(factored(a, DLA_LU, DLA_LOWER), temporary_path("a.factors")));
    int64_t held = counts_now().device_bytes;
    OK(dla_factors_load(dla_world(), temporary_path("a.factors"), &ON_GPU, &f));
    CHECK(on_any_rank(counts_now().device_bytes > held));
    check_factors_solve(values, keep_factors(f), DLA_C128, DLA_CONJ_TRANS, 2);

    OK(dla_vector_create(dla_world(), DLA_F32, 50, &ON_GPU, &x));
    OK(dla_vector_create_like(keep_vector(x), DLA_F64, &y));
    CHECK(lives_on_gpu(dla_vector_matrix(keep_vector(y))));
    CHECK(dense_equal(values_of(dla_vector_matrix(y)), dense_constant(50, 1, 0)));
    OK(dla_matrix_create_packed(dla_world(), DLA_F64, 9, DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, &ON_GPU,
                                &packed));
    CHECK(!keep(packed)->storage->residence);
}

static dense values_behind(const dla_matrix *model, dla_local array) {
    dla_local mine;
    dla_layout layout;
    OK(dla_matrix_layout(model, &layout));
    layout.memory = DLA_MEMORY_HOST;
    dla_matrix *host = lay(dla_world(), DLA_F64, &layout, dense_identity(dla_matrix_rows(model)));
    OK(dla_matrix_local(host, &mine));
    copy_entries(false, DLA_F64, array, mine.data);
    return values_of(host);
}

TEST_ON(device, fenced_updates_outlast_an_abandoned_epoch, 2) {
    for (int variant = 0; variant < 4; variant++) {
        dla_layout layout = {1, 1, .memory = DLA_MEMORY_DEVICE};
        dla_matrix *owner = lay(dla_world(), DLA_F64, &layout, dense_constant(4, 4, 0)), *a;
        dla_local array;
        double one = 1;
        OK(dla_matrix_local(owner, &array));
        OK(variant % 2 ? dla_matrix_view(owner, 0, 0, 4, 4, &a)
                       : dla_matrix_wrap(dla_world(), DLA_F64, 4, 4, &layout, array.data, array.ld, &a));
        OK(dla_access_begin(a, (dla_access_mode)(DLA_ACCESS_DEFERRED + variant / 2)));
        OK(dla_accumulate(a, 2, 3, 1, 1, &one, 1));
        OK(dla_access_fence(a));
        dla_matrix_destroy(a);
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        dense expected = dense_constant(4, 4, 0);
        AT(expected, 2, 3) = world_size();
        CHECK(dense_equal(values_behind(owner, array), expected) && dense_equal(values_of(owner), expected));
    }
    dla_matrix *a = lay(dla_world(), DLA_F64, &ON_GPU, dense_identity(4));
    STAND_IN(stand_in_fail_work, 0);
    FAILS(dla_access_begin(a, DLA_ACCESS_DEFERRED), DLA_ERR_DEVICE, "has failed");
    STAND_IN(stand_in_fail_work, -1);
    OK(dla_scale(2, a));
}

static void scale_behind(const dla_matrix *owner, dla_local array, span rows, span cols) {
    dla_layout layout;
    dla_matrix *second, *part;
    OK(dla_matrix_layout(owner, &layout));
    OK(dla_matrix_wrap(dla_world(), DLA_F64, 8, 8, &layout, array.data, array.ld, &second));
    OK(dla_matrix_view(keep(second), rows.start, cols.start, span_length(rows), span_length(cols), &part));
    OK(dla_scale(2, keep(part)));
}

/* Two epochs share columns. Between and beside them, dla writes, and so does the array's owner. */
TEST_ON(device, epochs_leave_the_rest_of_an_array_alone, 2, 4) {
    for (int variant = 0; variant < 4; variant++) {
        dla_layout layout = {1, 1, .memory = DLA_MEMORY_DEVICE};
        dense expected = dense_constant(8, 8, 1);
        dla_matrix *owner = lay(dla_world(), DLA_F64, &layout, expected), *a = owner, *parts[3];
        dla_local array;
        double one = 1;
        OK(dla_matrix_local(owner, &array));
        if (variant % 2)
            OK(dla_matrix_wrap(dla_world(), DLA_F64, 8, 8, &layout, array.data, array.ld, &a));
        for (int i = 0; i < 3; i++)
            OK(dla_matrix_view(a, 1 + 2 * i, 2, 2, 4, &parts[i]));
        for (int i = 0; i < 3; i += 2) {
            OK(dla_access_begin(parts[i], (dla_access_mode)(DLA_ACCESS_DEFERRED + variant / 2)));
            OK(dla_accumulate(parts[i], 1, 1, 1, 1, &one, 1));
            AT(expected, 2 + 2 * i, 3) += world_size();
        }
        OK(dla_scale(3, parts[1]));
        CHECK(AT(values_behind(owner, array), 3, 2) == 3);
        scale_behind(owner, array, (span){3, 5}, (span){0, 8});
        scale_behind(owner, array, (span){0, 8}, (span){7, 8});
        OK(dla_access_end(parts[0]));
        OK(dla_scale(5, parts[1]));
        scale_behind(owner, array, (span){0, 3}, (span){0, 8});
        OK(dla_access_end(parts[2]));
        EACH (expected, i, j)
            AT(expected, i, j) *=
                (i < 5 ? 2 : 1) * (j == 7 ? 2 : 1) * (i >= 3 && i < 5 && j >= 2 && j < 6 ? 15 : 1);
        CHECK(dense_equal(values_behind(owner, array), expected) && dense_equal(values_of(a), expected));
        for (int i = 0; i < 3; i++)
            dla_matrix_destroy(parts[i]);
        dla_matrix_destroy(a == owner ? NULL : a);
    }
}

/* The scan for entries near the range's ends may only err towards the host's. */
SERIAL_TEST(device, scans_miss_nothing) {
    SWEEP (400) {
        dla_type type = draw_type();
        dense values = dense_random(type, draw(2, 30), draw(2, 30));
        int range = ilogb(type_largest(type)), spread = type_is_single(type) ? 60 : 120;
        double size = ldexp((double)draw(1, 3),
                            (int)(draw(0, 1) ? range - draw(1, spread) : draw(-20, spread) - range));
        size = draw(0, 4) ? size : (double[]){NAN, INFINITY, 0, 1}[draw(0, 3)];
        AT(values, draw(0, values.rows - 1), draw(0, values.cols - 1)) =
            type_is_complex(type) && draw(0, 1) ? make_scalar(1, -size) : size;
        dla_matrix *a = lay(dla_world(), type, &ON_GPU, values);
        double margin = draw(0, 1) ? 1 : type_is_single(type) ? 0x1p48 : 0x1p106;
        double low = margin > 1 ? type_smallest(type) * margin : 0, high = type_largest(type) / margin;
        REACH_UNTIL_RETURN(a);
        bool is_cleared = dlai_device_finds_no_outlier(view_local(a->view), low, high);
        CHECK(size == 0 || size == 1 ? is_cleared : !is_cleared || (size >= low && size <= high));
    }
}

static void *double_matrix(void *a) {
    return dla_scale(2, a) == DLA_OK ? a : NULL;
}

static int wait_for_another_thread(void *a, int64_t row, int64_t col, int64_t rows, int64_t cols,
                                   void *entries, int64_t ld) {
    (void)row, (void)col, (void)rows, (void)cols, (void)entries, (void)ld;
    pthread_t thread;
    void *done = NULL;
    return pthread_create(&thread, NULL, double_matrix, a) || pthread_join(thread, &done) || !done;
}

SERIAL_TEST(device, a_callback_may_wait_for_calls_on_other_matrices) {
    dla_matrix *other = lay(dla_world(), DLA_F64, &ON_GPU, dense_constant(3, 3, 1));
    OK(dla_matrix_fill(lay(dla_world(), DLA_F64, &ON_GPU, dense_identity(3)), wait_for_another_thread,
                       other));
    CHECK(dense_equal(values_of(other), dense_constant(3, 3, 2)));
}

typedef struct rivals {
    dla_matrix *first, *second;
} rivals;

static void *copy_repeatedly(void *context) {
    rivals *r = context;
    for (int i = 0; i < 500; i++)
        if (dla_redistribute(r->first, r->second) != DLA_OK)
            return NULL;
    return r;
}

SERIAL_TEST(device, threads_take_operands_in_any_order) {
    dense values = dense_random(DLA_F64, 9, 9);
    dla_matrix *a = lay(dla_world(), DLA_F64, &ON_GPU, values),
               *b = lay(dla_world(), DLA_F64, &ON_GPU, values);
    pthread_t thread;
    void *done = NULL;
    CHECK(pthread_create(&thread, NULL, copy_repeatedly, &(rivals){a, b}) == 0);
    CHECK(copy_repeatedly(&(rivals){b, a}) && pthread_join(thread, &done) == 0 && done);
    CHECK(dense_equal(values_of(a), values) && dense_equal(values_of(b), values));
}

typedef struct solver {
    const dla_factors *f;
    dla_matrix *x;
    dla_status status;
} solver;

static void *solve_repeatedly(void *context) {
    solver *s = context;
    for (int i = 0; i < 20 && s->status == DLA_OK; i++)
        s->status = dla_solve(s->f, DLA_NO_TRANS, s->x, s->x);
    return NULL;
}

/* The matrix is a cyclic shift of order 20, so that 20 solves change nothing. */
SERIAL_TEST(device, threads_share_factors_and_storage) {
    enum { N = 20, THREADS = 4 };
    dense shift = dense_constant(N, N, 0), values = dense_random(DLA_F64, N, THREADS);
    for (int i = 0; i < N; i++)
        AT(shift, i, (i + 1) % N) = 1;
    dla_factors *f = factored(lay(dla_world(), DLA_F64, &ON_GPU, shift), DLA_LU, DLA_LOWER);
    dla_matrix *all = lay(dla_world(), DLA_F64, &ON_GPU, values);
    solver solvers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        solvers[i] = (solver){.f = f};
        OK(dla_matrix_view(all, 0, i, N, 1, &solvers[i].x));
        keep(solvers[i].x);
        CHECK(pthread_create(&threads[i], NULL, solve_repeatedly, &solvers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0 && solvers[i].status == DLA_OK);
    CHECK(dense_equal(values_of(all), values));
}
