/* Transfers and calls of different ranks that meet. */
#include "ops/access/transport.h"
#include "support/operands.h"
#include <unistd.h>

static dla_matrix *column_on_rank_0(dla_type type, int64_t rows) {
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), type, rows, 1, &(dla_layout){.block_rows = rows}, &a));
    return keep(a);
}

/* The put comes after a random number of the sums, from the owner or from a third rank. */
TEST_ON(access, put_meets_sums, 3) {
    enum { ROWS = 10000, SUMS = 8, PUT = 1000000 };
    const dla_scalar *ones = dense_constant(ROWS, 1, make_scalar(1, 1)).entries;
    const dla_scalar *large = dense_constant(ROWS, 1, make_scalar(PUT, PUT)).entries;
    dla_matrix *a = column_on_rank_0(DLA_C128, ROWS);
    dla_local mine;
    OK(dla_matrix_local(a, &mine));
    for (int round = 0; round < 100; round++) {
        dlai_tuning.has_no_windows = round % 5 == 0 && can_do_without_windows();
        dlai_tuning.window_rows = round % 3 ? ROWS : ROWS + 1;
        int64_t delay = draw(0, 200);
        OK(dla_matrix_fill_constant(a, 0));
        OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
        for (int i = 0; i < SUMS && world_rank() == world_size() / 2; i++)
            OK(dla_accumulate(a, 0, 0, ROWS, 1, ones, ROWS));
        if (world_rank() == round % 2 * (world_size() - 1)) {
            usleep((useconds_t)delay);
            OK(dla_put(a, 0, 0, ROWS, 1, large, ROWS));
        }
        OK(dla_access_end(a));
        for (int64_t i = 0; i < mine.rows * mine.cols; i++) {
            dla_scalar entry = ((const dla_scalar *)mine.data)[i];
            CHECK(fmin(creal(entry), cimag(entry)) >= PUT && creal(entry) + cimag(entry) <= 2 * (PUT + SUMS));
        }
    }
}

TEST_ON(access, fence_meets_another_call, 3) {
    for (dla_access_mode mode = DLA_ACCESS_DEFERRED; mode <= DLA_ACCESS_PAIRWISE && world_size() > 1;
         mode++) {
        dla_matrix *a = column_on_rank_0(DLA_F64, 1);
        dla_matrix *b = column_on_rank_0(DLA_F64, 1);
        OK(dla_access_begin(a, mode));
        OK(dla_access_begin(b, mode));
        double got = NAN;
        bool is_origin = world_rank() == 1;
        if (mode == DLA_ACCESS_PAIRWISE && is_origin) { /* which needs the owner's fence to serve it */
            OK(dla_access_start(a, &(int){0}, 1));
            OK(dla_put(a, 0, 0, 1, 1, &(double){7}, 1));
            OK(dla_get(a, 0, 0, 1, 1, &got, 1));
            OK(dla_access_complete(a));
            CHECK(got == 7);
        }
        FAILS(is_origin ? dla_grid_barrier(dla_world(), DLA_SCOPE_ALL) : dla_access_fence(a),
              DLA_ERR_ARGUMENT, "different functions");
        FAILS(is_origin ? dla_access_end(a) : dla_access_fence(a), DLA_ERR_ARGUMENT, "different functions");
        FAILS(dla_access_fence(is_origin ? a : b), DLA_ERR_ARGUMENT, "the epoch differs");
        if (mode == DLA_ACCESS_PAIRWISE && world_rank() == 0) {
            OK(dla_access_post(a, &(int){1}, 1));
            OK(dla_access_wait(a));
        }
        OK(dla_access_end(a));
        OK(dla_access_end(b));
        CHECK(AT(values_of(a), 0, 0) == (mode == DLA_ACCESS_PAIRWISE ? 7 : 0));
    }
}

/* (2^53 + 1) - 2^53 is 0, and any order that does not start so gives 1. */
TEST_ON(access, pairwise_sums_ignore_arrival, 3) {
    const double terms[] = {0x1p53, 1, -0x1p53};
    for (int variant = 0; variant < 6 && world_size() == 3; variant++) {
        dla_matrix *a = column_on_rank_0(DLA_F64, 1);
        OK(dla_access_begin(a, DLA_ACCESS_PAIRWISE));
        if (world_rank() == 0)
            OK(dla_access_post(a, (int[]){1, 2}, 2));
        if (world_rank() == variant % 3)
            usleep(50000);
        OK(dla_access_progress(a));
        OK(dla_access_start(a, &(int){0}, 1));
        OK(dla_accumulate(a, 0, 0, 1, 1, &terms[world_rank()], 1));
        OK(dla_access_complete(a));
        if (world_rank() == 0 && variant < 3)
            OK(dla_access_wait(a));
        OK(dla_access_end(a));
        CHECK(AT(values_of(a), 0, 0) == 0);
    }
}

/* Owners apply packets while they come, and origins take theirs back from an owner that pauses. Each update
 * must count once, and a put must stay between its rank's sums. */
TEST_ON(access, packets_meet_pauses, 2, 4) {
    enum { ORDER = 48, UPDATES = 6000 };
    const double ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    SWEEP (6) {
        dlai_tuning.has_no_windows = sweep_case % 3 == 2 && can_do_without_windows();
        dense expected = dense_constant(ORDER, ORDER + world_size(), 0);
        dla_matrix *a = place(dla_world(), DLA_F64, expected);
        OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
        for (int update = 0; update < UPDATES * world_size(); update++) {
            int rank = update % world_size();
            int64_t row = draw(0, ORDER - 3), col = draw(0, ORDER - 3), event = draw(0, 999);
            EACH (((dense){3, 3, NULL}), i, j)
                AT(expected, row + i, col + j) += 1;
            AT(expected, row, ORDER + rank) = 1 + (event % 2 ? AT(expected, row, ORDER + rank) : 0);
            if (rank != world_rank())
                continue;
            OK(dla_accumulate(a, row, col, 3, 3, ones, 3));
            OK((event % 2 ? dla_accumulate : dla_put)(a, row, ORDER + rank, 1, 1, ones, 1));
            if (event == 0)
                usleep(5000);
            if (event == 1)
                OK(dla_access_flush(a));
        }
        OK(dla_access_end(a));
        CHECK(dense_equal(values_of(a), expected));
    }
}

TEST_ON(access, siblings_begin_at_once, 4) {
    dla_grid *half;
    OK(dla_grid_split(dla_world(), world_rank() / 2, &half));
    dla_matrix *a = place(keep_grid(half), DLA_F64, dense_constant(4, 4, 0));
    enum { EPOCHS = 200 };
    for (int round = 0; round < EPOCHS; round++) {
        int64_t task;
        OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
        OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
        OK(dla_access_next(a, 1, &task));
        CHECK(task < dla_grid_size(half));
        OK(dla_accumulate(a, task, 0, 1, 1, &(double){1}, 1));
        OK(dla_access_end(a));
    }
    dense sums = values_of(a);
    CHECK(AT(sums, 0, 0) == EPOCHS && AT(sums, dla_grid_size(half) - 1, 0) == EPOCHS);
}

TEST_ON(access, owner_polls_a_flag, 2) {
    SWEEP (2) {
        dlai_tuning.has_no_windows = sweep_case % 2 == 0 && can_do_without_windows();
        dla_matrix *a = column_on_rank_0(DLA_F64, 1);
        OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
        double flag = world_rank() == world_size() - 1;
        if (flag == 1) {
            usleep(20000);
            OK(dla_put(a, 0, 0, 1, 1, &flag, 1));
            OK(dla_access_flush(a));
        }
        for (double start = dla_seconds(); flag != 1; CHECK(dla_seconds() < start + 60))
            OK(dla_get(a, 0, 0, 1, 1, &flag, 1));
        OK(dla_access_end(a));
    }
}
