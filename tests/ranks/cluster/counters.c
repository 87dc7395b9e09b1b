/* The counters, and with them the bounds on traffic and memory that make the algorithms scale. */
#include "core/memory.h"
#include "support/samples.h"

#include <dla/counters.h>
#include <string.h>

static dla_counters counted(const char *operation) {
    dla_counters counters;
    OK(dla_counters_get(operation, &counters));
    return counters;
}

static double total(double mine) {
    OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, &mine, 1));
    return mine;
}

static dla_matrix *random_square(dla_type type, int64_t n) {
    dla_matrix *a;
    OK(dla_matrix_create(dla_world(), type, n, n, NULL, &a));
    OK(dla_matrix_fill_random(a, (uint64_t)draw(1, 1000)));
    return keep(a);
}

BRIEF_TEST(counters, count_by_operation_and_only_when_on) {
    double data[10] = {0};
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, data, 10));
    CHECK(counted(NULL).calls == 0 && !dla_counters_operation(0));

    dla_counters_enable(true);
    double start = dla_seconds();
    while (world_rank() == 0 && dla_seconds() < start + 0.3) {
    }
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, data, 10));
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_F64, data, 10));
    double elapsed = dla_seconds() - start;
    dla_counters_enable(false);
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));

    dla_counters barrier = counted("dla_grid_barrier");
    dla_counters broadcasts = counted("dla_grid_broadcast");
    dla_counters all = counted("");
    CHECK(barrier.calls == 1 && broadcasts.calls == 2 && all.calls == 3 && counted("dla_gemm").calls == 0);
    CHECK(strcmp(dla_counters_operation(1), "dla_grid_broadcast") == 0 && !dla_counters_operation(2));
    /* A barrier is the agreement alone. */
    int64_t payload = world_size() > 1 ? 2 * (int64_t)sizeof data : 0;
    CHECK(broadcasts.bytes_sent - 2 * barrier.bytes_sent == (world_rank() == 0 ? payload : 0));
    CHECK(broadcasts.bytes_received - 2 * barrier.bytes_received == (world_rank() == 0 ? 0 : payload));
    CHECK(all.messages == (world_size() > 1 ? 5 : 0) && all.flops == 0);
    CHECK(world_rank() == 0 || barrier.wait_seconds > barrier.compute_seconds);
    CHECK(all.compute_seconds >= 0 && all.compute_seconds + all.wait_seconds <= elapsed);

    dla_counters_reset();
    CHECK(counted(NULL).calls == 0);
    FAILS(dla_counters_get(NULL, NULL), DLA_ERR_ARGUMENT, "counters is NULL");
}

static void check_flops(const char *operation, double expected, double excess) {
    double flops = total(counted(operation).flops);
    CHECK_THAT(flops > 0.98 * expected && flops < (1 + excess) * expected, "%s counts %g flops for %g",
               operation, flops, expected);
    dla_counters_reset();
}

BRIEF_TEST(counters, flops_are_the_textbook_s) {
    enum { N = 400 };
    static const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_QR};
    static const double thirds[] = {2, 1, 4};
    dla_counters_enable(true);
    for (dla_type type = DLA_F64; type <= DLA_C64; type++) {
        double cube = (type_is_complex(type) ? 4.0 : 1.0) * N * N * N;
        OK(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, random_square(type, N), random_square(type, N), 0,
                    random_square(type, N)));
        CHECK(counted("dla_gemm").peak_bytes >= dlai_bytes_held());
        check_flops("dla_gemm", 2 * cube, 1e-9);
        for (int i = 0; i < 3; i++) {
            dla_matrix *a = random_square(type, N);
            dla_factors *factors;
            OK(dla_shift_diagonal(N, a));
            OK(dla_factor(a, methods[i], NULL, &factors));
            dla_factors_destroy(factors);
            check_flops("dla_factor", thirds[i] * cube / 3, methods[i] == DLA_LU ? 0.01 : 0.5);
        }
    }
}
