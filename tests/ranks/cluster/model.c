/* The cost model: its profile, and what it chooses by default. */
#include "core/machine.h"
#include "core/memory.h"
#include "support/systems.h"

#include <stdlib.h>
#include <string.h>

static machine read_text(const char *text, size_t length, failure *f) {
    *f = (failure){0};
    setenv("DLA_MACHINE", temporary_file("machine", text, length), 1);
    machine m = dlai_machine_read(f);
    unsetenv("DLA_MACHINE");
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    return m;
}

BRIEF_TEST(model, profiles_as_people_save_them) {
    static const char *const texts[] = {
        "gemm_mflops 2000\nnetwork_latency_ns 50000\n",
        "\xef\xbb\xbfgemm_mflops 2000\r\n\r\nnetwork_latency_ns 50000",
        "gemm_mflops 2000\rnetwork_latency_ns 50000\r",
        "# ours\n  network_latency_ns = 50000 # slow\n\tgemm_mflops:\t2000  \n\n"};
    failure f = {0};
    machine defaults = dlai_machine_read(&f);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        machine m = read_text(texts[i], strlen(texts[i]), &f);
        CHECK_THAT(f.status == DLA_OK, "%s", f.message);
        CHECK(m.flops == 2e9 && fabs(m.network.latency - 5e-5) < 1e-12 &&
              m.network.bandwidth == defaults.network.bandwidth);
    }
}

BRIEF_TEST(model, bad_profiles) {
    static const char *const cases[][2] = {{"", "no speed"},
                                           {"# nothing\n", "no speed"},
                                           {"gemm_mflops 1\ngemm_gflops 3\n", "line 2"},
                                           {"gemm_mflops\n", "whole number"},
                                           {"gemm_mflops 0\n", "whole number"},
                                           {"gemm_mflops -4\n", "whole number"},
                                           {"gemm_mflops 4.5\n", "whole number"},
                                           {"gemm_mflops 4,000\n", "whole number"},
                                           {"host_mb_per_s 99999999999999999999999\n", "whole number"}};
    failure f;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        read_text(cases[i][0], strlen(cases[i][0]), &f);
        CHECK_THAT(f.status == DLA_ERR_FORMAT && strstr(f.message, cases[i][1]), "case %zu gave \"%s\"", i,
                   f.message);
    }
    read_text("\xff\xfeg\0e\0m\0\n\0", 10, &f);
    CHECK(f.status == DLA_ERR_FORMAT && strstr(f.message, "UTF-8"));
}

BRIEF_TEST(model, tuning) {
    const char *path = temporary_path("measured");
    OK(dla_tune(dla_world(), path));
    setenv("DLA_MACHINE", path, 1);
    failure f = {0};
    machine measured = dlai_machine_read(&f);
    unsetenv("DLA_MACHINE");
    machine defaults = dlai_machine_read(&f);
    CHECK_THAT(f.status == DLA_OK, "%s", f.message);
    CHECK(measured.flops != defaults.flops && measured.network.bandwidth == defaults.network.bandwidth);
    CHECK((measured.host.bandwidth != defaults.host.bandwidth) == (world_size() > 1));
    FAILS(dla_tune(dla_world(), temporary_path("no/such/folder")), DLA_ERR_IO, "folder");
    FAILS(dla_tune(dla_world(), NULL), DLA_ERR_ARGUMENT, "path");
}

static dla_counters cost_of(const char *function) {
    dla_counters cost;
    OK(dla_counters_get(function, &cost));
    dla_counters_reset();
    return cost;
}

/* An agreement is one message, and the factors' verdict and pivots are another. */
TEST(model, small_problems_take_one_agreement) {
    static const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_QR, DLA_LDLT, DLA_QR_PIVOTED};
    int64_t several = world_size() > 1;
    dla_counters_enable(true);
    for (int64_t n = 1; n <= 128; n = n * 5 + 3 > 128 && n < 128 ? 128 : n * 5 + 3) {
        dense values = dense_definite(DLA_F64, n);
        dla_matrix *a = lay(dla_world(), DLA_F64, NULL, values),
                   *square = lay(dla_world(), DLA_F64, NULL, values);
        dla_counters_reset();
        OK(dla_gemm(DLA_NO_TRANS, DLA_TRANS, 1, a, a, 0, square));
        CHECK(cost_of("dla_gemm").messages == several);
        for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
            dla_factors *f = factored(lay(dla_world(), DLA_F64, NULL, values), methods[i], DLA_LOWER);
            dla_counters cost = cost_of("dla_factor");
            CHECK(cost.messages == 2 * several && (world_rank() == 0 || cost.flops == 0));
            check_factors_solve(values, f, DLA_F64, DLA_NO_TRANS, 2);
        }
    }
    dla_counters_enable(false);
}

static int cancel_midway(void *context, const char *task, double fraction) {
    (void)context, (void)task;
    return fraction > 0 && fraction < 1;
}

/* A small matrix that is dealt out goes to one rank, but not if another may want to cancel. */
TEST_ON(model, small_problems_are_gathered, 2, 4, 6) {
    const dla_layout fine = {.block_rows = 4, .block_cols = 4};
    dense values = dense_definite(DLA_F64, 48);
    dla_matrix *a = lay(dla_world(), DLA_F64, &fine, values);
    dla_counters_enable(true);
    dla_factors *f = factored(a, DLA_LU, DLA_LOWER);
    dla_counters_enable(false);
    CHECK((cost_of("dla_factor").flops > 0) == (world_rank() == 0));
    check_factors_solve(values, f, DLA_F64, DLA_NO_TRANS, 2);
    for (int dealt = 0; dealt < 2; dealt++) {
        a = lay(dla_world(), DLA_F64, dealt ? &fine : NULL, values);
        dla_set_progress(world_rank() == world_size() - 1 ? cancel_midway : NULL, NULL);
        FAILS(dla_factor(a, DLA_LU, NULL, &f), DLA_ERR_CANCELLED, "of 48 columns");
        dla_set_progress(NULL, NULL);
    }
}

TEST_ON(model, the_memory_query_covers_callbacks, 2, 6) {
    static const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_QR, DLA_LDLT, DLA_QR_PIVOTED};
    dense values = dense_definite(DLA_F64, 200);
    for (int i = 0; i < 10; i++) {
        double latest = 0;
        int64_t matrix, promised[2];
        dla_matrix *a = lay(dla_world(), DLA_F64, NULL, values);
        for (int listening = 0; listening < 2; listening++) {
            dla_set_progress(listening ? keep_progress : NULL, &latest);
            OK(dla_factor_memory(dla_world(), DLA_F64, 200, 200, NULL, methods[i / 2], NULL, &matrix,
                                 &promised[listening]));
        }
        dla_set_progress(i % 2 ? keep_progress : NULL, &latest);
        int64_t before = dlai_bytes_held();
        dlai_take_peak_bytes();
        factored(a, methods[i / 2], DLA_LOWER);
        dla_set_progress(NULL, NULL);
        CHECK(promised[0] == promised[1] && dlai_take_peak_bytes() - before <= promised[0]);
    }
}
