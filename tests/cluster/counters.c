/* The counters, and with them the bounds on traffic and memory that make the algorithms scale. */
#include "support/samples.h"

#include <dla/counters.h>
#include <string.h>

static dla_counters counted(const char *operation) {
    dla_counters counters;
    OK(dla_counters_get(operation, &counters));
    return counters;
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
