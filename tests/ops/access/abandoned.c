/* Handles that are destroyed during their epoch. */
#include "ops/access/transport.h"
#include "support/samples.h"
#include <dla/access.h>
#include <string.h>

enum { N = 6 };

static const dla_layout fine = {.block_rows = 1, .block_cols = 1};

static dla_matrix *zeros_on(dla_grid *grid) {
    dla_matrix *a;
    OK(dla_matrix_create(grid, DLA_F64, N, N, &fine, &a));
    return a;
}

static dla_matrix *view_of(dla_matrix *a) {
    dla_matrix *part;
    OK(dla_matrix_view(a, 0, 0, N - 1, N - 1, &part));
    return part;
}

/* Every rank adds to entry (0, 0), which rank 0 owns. */
static void begin_and_add(dla_matrix *a, dla_access_mode mode) {
    OK(dla_access_begin(a, mode));
    if (mode == DLA_ACCESS_PAIRWISE)
        OK(dla_access_start(a, &(int){0}, 1));
    OK(dla_accumulate(a, 0, 0, 1, 1, &(double){1}, 1));
}

static void check_reported(void) {
    FAILS(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL), DLA_ERR_STATE, "transfers were lost");
}

static double corner(const dla_matrix *a) {
    dla_scalar value;
    OK(dla_matrix_get(a, 0, 0, &value));
    return creal(value);
}

TEST_ON(access, destroyed_view, 3) {
    for (int variant = 0; variant < 12; variant++) {
        dla_access_mode mode = (dla_access_mode)(variant % 4 == 3 ? DLA_ACCESS_PAIRWISE : variant % 4);
        dlai_tuning.has_no_windows = variant / 4 == 1 && can_do_without_windows();
        bool destroys = variant < 4 || world_rank() == (variant < 8 ? 0 : world_size() - 1);
        dla_matrix *a = keep(zeros_on(dla_world()));
        dla_matrix *part = view_of(a);
        begin_and_add(part, mode);
        if (variant % 4 == 3) /* sent, but never waited for */
            OK(dla_access_complete(part));
        if (destroys)
            dla_matrix_destroy(part);
        bool arrives = mode == DLA_ACCESS_IMMEDIATE || world_size() == 1;
        if (arrives)
            OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        else
            check_reported();
        CHECK(corner(a) == (arrives ? world_size() : 1));
        if (!destroys) {
            CHECK(dla_put(part, 0, 0, 1, 1, &(double){1}, 1) == DLA_ERR_STATE);
            dla_matrix_destroy(part);
        }
    }
}

/* Nothing is reported where nothing is lost, or where nobody could tell. */
TEST_ON(access, destroyed_without_loss, 3) {
    for (dla_access_mode mode = DLA_ACCESS_DEFERRED; mode <= DLA_ACCESS_PAIRWISE; mode++) {
        dla_matrix *a = zeros_on(dla_world());
        dla_matrix *part = view_of(a);
        begin_and_add(part, mode);
        dla_matrix_destroy(a); /* the view keeps the entries, and its epoch */
        OK(dla_access_fence(part));
        a = view_of(part);
        dla_matrix_destroy(part);
        CHECK(corner(a) == world_size());

        part = view_of(a);
        begin_and_add(part, mode);
        dla_matrix_destroy(part);
        dla_matrix_destroy(a);
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    }
}

TEST_ON(access, destroyed_before_a_get, 3) {
    dla_matrix *a = zeros_on(dla_world());
    double value;
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED) || dla_get(a, 0, 0, 1, 1, &value, 1));
    dla_matrix_destroy(a);
    check_reported();
}

TEST_ON(access, destroyed_with_the_grid, 3) {
    for (int variant = 0; variant < 3 && world_size() > 1; variant++) {
        dla_grid *grid;
        dla_matrix *a;
        double array[N * N] = {0};
        OK(dla_grid_split(dla_world(), 0, &grid));
        OK(dla_matrix_wrap(grid, DLA_F64, N, N, &fine, array, N, &a));
        dla_grid_destroy(grid);
        begin_and_add(a, variant ? DLA_ACCESS_PAIRWISE : DLA_ACCESS_DEFERRED);
        if (variant == 2 && world_rank() == 0)
            OK(dla_access_post(a, &(int){1}, 1));
        if (variant == 2)
            OK(dla_access_complete(a));
        if (variant == 2) /* the parcels are sent, and freed */
            OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        OK(dla_access_progress(a));
        dla_matrix_destroy(a);
        check_reported();
    }
}

/* MPI keeps a large message until it is received, which this one never is. The harness counts the bytes. */
TEST_ON(access, parcel_outlives_its_grid, 2) {
    enum { ORDER = 300 };
    static double array[ORDER * ORDER], update[ORDER * ORDER];
    if (world_size() == 1)
        return;
    dla_grid *grid;
    dla_matrix *a;
    OK(dla_grid_split(dla_world(), 0, &grid));
    OK(dla_matrix_wrap(grid, DLA_F64, ORDER, ORDER, &fine, array, ORDER, &a));
    dla_grid_destroy(grid);
    OK(dla_access_begin(a, DLA_ACCESS_PAIRWISE) || dla_access_start(a, (int[]){0, 1}, 2));
    if (world_rank() == 0)
        OK(dla_access_post(a, &(int){1}, 1));
    OK(dla_put(a, 0, 0, ORDER, ORDER, update, ORDER) || dla_access_complete(a));
    dla_matrix_destroy(a);
    check_reported();
}

TEST_ON(access, nobody_waits_for_a_deserter, 3) {
    if (world_size() == 1)
        return;
    dla_matrix *a = keep(zeros_on(dla_world()));
    for (dla_access_mode mode = DLA_ACCESS_DEFERRED; mode <= DLA_ACCESS_PAIRWISE; mode++) {
        dla_matrix *part = view_of(a);
        double entry;
        begin_and_add(part, mode);
        if (mode == DLA_ACCESS_IMMEDIATE && world_rank() == 0)
            OK(dla_access_lock(part, DLA_LOCK_EXCLUSIVE, 1));
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        if (world_rank() == 0) {
            dla_matrix_destroy(part);
        } else if (mode == DLA_ACCESS_IMMEDIATE) {
            OK(dla_access_lock(part, DLA_LOCK_EXCLUSIVE, 1));
        } else if (mode == DLA_ACCESS_PAIRWISE) {
            OK(dla_get(part, 0, 0, 1, 1, &entry, 1));
            CHECK(dla_access_complete(part) == DLA_ERR_STATE &&
                  strstr(dla_error_message(), "rank 0 has abandoned"));
            OK(dla_access_post(part, &(int){0}, 1));
            CHECK(dla_access_wait(part) == DLA_ERR_STATE &&
                  strstr(dla_error_message(), "rank 0 has abandoned"));
        }
        dla_status status =
            world_rank() ? dla_access_end(part) : dla_grid_barrier(dla_world(), DLA_SCOPE_ALL);
        if (mode == DLA_ACCESS_IMMEDIATE)
            FAILS(status, DLA_ERR_ARGUMENT, "different functions");
        else
            FAILS(status, DLA_ERR_STATE, "transfers were lost");
        if (world_rank() > 0)
            dla_matrix_destroy(part);
    }
}
