/* Synchronization, memory and misuse. */
#include "ops/access/transport.h"
#include "support/samples.h"
#include <string.h>

static dla_matrix *zeros(dla_type type, int64_t rows, int64_t cols, int64_t block_size) {
    dla_grid *line;
    OK(dla_grid_create(dla_world(), 1, 0, &line));
    return lay(keep_grid(line), type, &(dla_layout){.block_rows = block_size, .block_cols = block_size},
               dense_constant(rows, cols, 0));
}

/* For the local functions, whose failures the ranks need not share. */
static bool refused(dla_status got, dla_status expected, const char *words) {
    return got == expected && strstr(dla_error_message(), words);
}

BRIEF_TEST(access, overlapping_updates) {
    enum { REPEATS = 1000 };
    const dla_scalar *ones = dense_constant(5, 5, 1).entries;
    for (int variant = 0; variant < 3; variant++) {
        dlai_tuning.has_no_windows = variant == 2 && can_do_without_windows();
        dla_matrix *a = zeros(DLA_C128, 5, 5, 2);
        OK(dla_access_begin(a, variant ? DLA_ACCESS_IMMEDIATE : DLA_ACCESS_DEFERRED));
        OK(dla_accumulate(a, 0, 0, 5, 5, ones, 5));
        int64_t held = dlai_bytes_held();
        for (int i = 1; i < REPEATS; i++)
            OK(dla_accumulate(a, 0, 0, 5, 5, ones, 5));
        CHECK(dlai_bytes_held() == held);
        OK(dla_access_end(a));
        CHECK(dense_equal(values_of(a), dense_constant(5, 5, REPEATS * world_size())));
    }
}

static void count_and_lock(void) {
    enum { TASKS = 120 };
    dla_matrix *a = zeros(DLA_F64, 1, TASKS + 2, 1);
    int owner = dla_matrix_owner(a, 0, TASKS + 1);
    OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
    for (int64_t task;;) {
        OK(dla_access_next(a, 1, &task));
        if (task >= TASKS)
            break;
        OK(dla_accumulate(a, 0, task, 1, 1, &(double){1}, 1));
        double pair[2];
        bool writes = task % 2;
        OK(dla_access_lock(a, writes ? DLA_LOCK_EXCLUSIVE : DLA_LOCK_SHARED, owner));
        OK(dla_get(a, 0, TASKS, 1, 2, pair, 1));
        CHECK(pair[0] == pair[1]);
        for (int i = 0; writes && i < 2; i++) {
            OK(dla_put(a, 0, TASKS + i, 1, 1, &(double){pair[i] + 2}, 1));
            OK(dla_access_flush(a));
            OK(dla_access_progress(a));
        }
        OK(dla_access_unlock(a, owner));
    }
    OK(dla_access_fence(a));
    OK(dla_access_lock(a, DLA_LOCK_SHARED, 0)); /* all hold it at once */
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    OK(dla_access_unlock(a, 0));
    OK(dla_access_lock(a, DLA_LOCK_EXCLUSIVE, 0));
    OK(dla_access_end(a)); /* which hands the last lock on */
    dense expected = dense_constant(1, TASKS + 2, 1);
    AT(expected, 0, TASKS) = AT(expected, 0, TASKS + 1) = TASKS;
    CHECK(dense_equal(values_of(a), expected));
}

TEST(access, counter_and_locks) {
    count_and_lock();
    dlai_tuning.has_no_windows = can_do_without_windows();
    count_and_lock();
}

TEST(access, ring_of_pairs) {
    enum { ROWS = 20000 }; /* beyond what MPI sends before the receiver asks */
    int me = world_rank();
    int right = (me + 1) % world_size();
    int left = (me + world_size() - 1) % world_size();
    dla_matrix *a = zeros(DLA_C128, ROWS, world_size(), 1);
    dla_local mine;
    OK(dla_matrix_local(a, &mine));
    OK(dla_access_begin(a, DLA_ACCESS_PAIRWISE));
    for (int step = 0; step < 3; step++) {
        OK(dla_access_post(a, &left, 1));
        OK(dla_access_start(a, &right, 1));
        const dla_scalar *column = dense_constant(ROWS, 1, 10 * step + me).entries;
        CHECK(world_size() < 3 ||
              refused(dla_put(a, 0, left, 1, 1, column, 1), DLA_ERR_STATE, "did not list"));
        OK(dla_put(a, 0, right, ROWS, 1, column, ROWS));
        OK(dla_access_complete(a));
        if (step == 1)
            OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        OK(dla_access_wait(a));
        CHECK(dense_equal((dense){ROWS, 1, mine.data}, dense_constant(ROWS, 1, 10 * step + left)));
    }
    OK(dla_access_end(a));
}

BRIEF_TEST(access, misuse) {
    dla_matrix *a = lay(dla_world(), DLA_C64, NULL, dense_identity(6));
    dla_matrix *top, *bottom;
    dla_factors *lu;
    float data[72] = {0};
    OK(dla_matrix_view(a, 0, 0, 3, 6, &top));
    OK(dla_matrix_view(a, 3, 0, 3, 6, &bottom));
    keep(bottom);
    FAILS(dla_put(a, 0, 0, 1, 1, data, 1), DLA_ERR_STATE, "dla_access_begin");
    FAILS(dla_access_end(a), DLA_ERR_STATE, "dla_access_begin");
    FAILS(dla_access_begin(a, (dla_access_mode)7), DLA_ERR_ARGUMENT, "mode");
    OK(dla_access_begin(top, DLA_ACCESS_DEFERRED));
    FAILS(dla_access_begin(a, DLA_ACCESS_DEFERRED), DLA_ERR_STATE, "dla_access_end");
    FAILS(dla_factor(a, DLA_LU, NULL, &lu), DLA_ERR_STATE, "dla_access_end");
    FAILS(dla_redistribute(top, bottom), DLA_ERR_STATE, "from is in an epoch");
    FAILS(dla_accumulate(top, 2, 0, 2, 1, data, 2), DLA_ERR_ARGUMENT, "do not fit");
    FAILS(dla_put(top, 0, 0, 2, 2, data, 1), DLA_ERR_ARGUMENT, "ld");
    FAILS(dla_get(top, 0, 0, 2, 2, NULL, 2), DLA_ERR_ARGUMENT, "NULL");
    FAILS(dla_put_indexed(top, (int64_t[]){0, 3}, NULL, 2, 1, data, 2), DLA_ERR_ARGUMENT, "listed row 3");
    FAILS(dla_combine(top, DLA_COMBINE_MAX, 0, 0, 1, 1, data, 1), DLA_ERR_ARGUMENT, "no maximum");
    FAILS(dla_access_flush(top), DLA_ERR_STATE, "needs DLA_ACCESS_IMMEDIATE");
    OK(dla_access_begin(bottom, DLA_ACCESS_PAIRWISE));
    FAILS(dla_put(bottom, 0, 0, 1, 1, data, 1), DLA_ERR_STATE, "call dla_access_start");
    FAILS(dla_access_wait(bottom), DLA_ERR_STATE, "call dla_access_post");
    FAILS(dla_access_post(bottom, &(int){99}, 1), DLA_ERR_ARGUMENT, "99");
    OK(dla_access_end(bottom));
    dla_matrix_destroy(top); /* abandons its epoch */
    CHECK(dense_equal(values_of(a), dense_identity(6)));

    OK(dla_factor(a, DLA_LU, NULL, &lu));
    keep_factors(lu);
    dla_matrix *x = zeros(DLA_C64, 6, 1, 2);
    OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
    FAILS(dla_access_unlock(a, 0), DLA_ERR_STATE, "does not hold");
    OK(dla_access_lock(a, DLA_LOCK_SHARED, 0));
    FAILS(dla_access_lock(a, DLA_LOCK_SHARED, 0), DLA_ERR_STATE, "already holds");
    OK(dla_get(a, 0, 0, 6, 6, data, 6));
    OK(dla_access_end(a));
    OK(dla_solve(lu, DLA_NO_TRANS, x, x));
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED));
    OK(dla_put(a, 0, 0, world_rank() == world_size() - 1, 1, data, 1));
    OK(dla_access_end(a));
    FAILS(dla_solve(lu, DLA_NO_TRANS, x, x), DLA_ERR_STALE, "written");
}

/* Repeats a local call with each of its allocations failing in turn. */
#define PERSISTS(call)                                                                                       \
    for (int64_t successes = 0; dlai_fail_allocation_after(successes, false), is_out_of_memory(call);)       \
    successes++

static bool is_out_of_memory(dla_status got) {
    dlai_fail_allocation_after(-1, false);
    CHECK(got == DLA_OK || got == DLA_ERR_MEMORY);
    return got != DLA_OK;
}

BRIEF_TEST(access, allocation_failures) {
    enum { N = 120 };
    const int all[] = {0, world_size() / 2, world_size() - 1};
    dense ones = dense_constant(N, N, 1);
    for (dla_access_mode mode = DLA_ACCESS_DEFERRED; mode <= DLA_ACCESS_PAIRWISE; mode++) {
        dla_matrix *a = zeros(DLA_C128, N, N, 3);
        dense got = dense_constant(N, N, 0);
        SURVIVES_ALLOCATION_FAILURES(dla_access_begin(a, mode));
        if (mode == DLA_ACCESS_PAIRWISE)
            OK(dla_access_start(a, all, 3));
        PERSISTS(dla_accumulate(a, 0, 0, N, N, ones.entries, N));
        if (mode == DLA_ACCESS_PAIRWISE)
            PERSISTS(dla_access_complete(a));
        OK(dla_access_fence(a));
        if (mode == DLA_ACCESS_PAIRWISE)
            OK(dla_access_start(a, all, 3));
        PERSISTS(dla_get(a, 0, 0, N, N, got.entries, N));
        SURVIVES_ALLOCATION_FAILURES(dla_access_end(a));
        CHECK(dense_equal(got, dense_constant(N, N, world_size())));
    }
}
