/* What crosses the bus, and how often the host waits, with the default thresholds. */
#include "core/device/session.h"
#include "ops/device/checks.h"

#include <stdlib.h>

static void use_defaults(void) {
    dlai_tuning = untuned();
}

static dla_matrix *random_matrix(dla_grid *grid, int64_t rows, int64_t cols, dla_memory memory,
                                 bool definite) {
    dla_matrix *a;
    OK(dla_matrix_create(grid, DLA_F32, rows, cols, &(dla_layout){.memory = memory}, &a));
    OK(dla_matrix_fill_random(a, 1));
    if (definite) {
        OK(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, a));
        OK(dla_shift_diagonal(2 * sqrt((double)rows), a));
    }
    CHECK(lives_on_gpu(a) == (memory == DLA_MEMORY_DEVICE));
    return a;
}

/* |b - A x| / (|A| |x| n epsilon), with A made afresh on the host. */
static void check_solves(const dla_factors *f, dla_grid *grid, int64_t n, bool definite) {
    dla_matrix *a = random_matrix(grid, n, n, DLA_MEMORY_HOST, definite);
    dla_matrix *b = random_matrix(grid, n, 1, DLA_MEMORY_HOST, false), *x;
    double norms[3];
    OK(dla_matrix_create_like(b, DLA_F32, &x));
    OK(dla_solve(f, DLA_NO_TRANS, b, x));
    OK(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, -1, a, x, 1, b));
    dla_matrix *const all[] = {a, x, b};
    for (int i = 0; i < 3; i++) {
        OK(dla_norm(DLA_NORM_ONE, all[i], &norms[i]));
        dla_matrix_destroy(all[i]);
    }
    CHECK_BELOW(norms[2] / (norms[0] * norms[1] * (double)n * epsilon_of(DLA_F32)), 1);
}

/* The busiest rank's bytes in shares of the matrix, and its waits for each panel. */
static void measure_factoring(dla_grid *grid, dla_method method, dla_memory memory, double costs[2]) {
    enum { N = 3072 };
    dla_matrix *a = random_matrix(grid, N, N, memory, method == DLA_CHOLESKY);
    dla_layout layout;
    dla_factors *f;
    dla_counters counted;
    OK(dla_matrix_layout(a, &layout));
    dla_counters_reset();
    stand_in_counts before = counts_now();
    OK(dla_factor(a, method, NULL, &f));
    stand_in_counts used = counts_since(before);
    OK(dla_counters_get("dla_factor", &counted));
    CHECK(counted.device_bytes == used.bytes_to_device + used.bytes_to_host && used.solver_calls == 0);
    CHECK(counted.device_flops > 0.6 * counted.flops);
    costs[0] = (double)counted.device_bytes / (4.0 * N * N / world_size());
    costs[1] = (double)used.waits / ((double)N / (double)(dla_grid_cols(grid) > 1 ? layout.block_cols : 512));
    OK(dla_grid_max(grid, DLA_SCOPE_ALL, DLA_F64, costs, 2));
    check_solves(f, grid, N, method == DLA_CHOLESKY);
    dla_factors_destroy(f);
    dla_matrix_destroy(a);
}

/* On P x Q ranks the panels alone are (P + Q) / 2 shares: a process row's L, and a process column's U. */
TEST_ON(device, factorizations_spare_the_bus, 2, 4) {
    use_defaults();
    dla_counters_enable(true);
    dla_set_progress(world_size() == 1 ? ignore_progress : NULL, NULL);
    for (int method = 0; method < 3; method++) {
        for (dla_memory memory = DLA_MEMORY_HOST; memory <= DLA_MEMORY_DEVICE; memory++) {
            double costs[2];
            measure_factoring(dla_world(), GPU_METHODS[method], memory, costs);
            if (world_rank() == 0)
                printf("method %d, memory %d: %.1f shares, %.1f waits for each panel\n", GPU_METHODS[method],
                       memory, costs[0], costs[1]);
            CHECK_BELOW(costs[0], world_size() < 4 ? 4 : 4 + 2);
            CHECK_BELOW(costs[1], 8);
        }
    }
}

static const device_driver *plain_driver;
static int64_t overlapped_waits;

static void await_and_look(device_queue *q, int event) {
    plain_driver->await(q, event);
    overlapped_waits += STAND_IN(stand_in_pending, ) > 0;
}

/* The stand-in does only what a wait needs, so what is left would run while the host factors. The first
 * panel, and each rank's last, have no update beside them. */
TEST_ON(device, the_gpu_updates_while_the_host_factors, 2) {
    enum { N = 3072, PANELS = N / 512 };
    use_defaults();
    plain_driver = dlai_gpu;
    device_driver watched = *plain_driver;
    watched.await = await_and_look;
    dla_set_progress(ignore_progress, NULL);
    for (int method = 0; method < 3; method++) {
        dla_matrix *a = keep(random_matrix(dla_world(), N, N, DLA_MEMORY_DEVICE, true));
        overlapped_waits = 0;
        dlai_gpu = &watched;
        factored(a, GPU_METHODS[method], DLA_LOWER);
        dlai_gpu = plain_driver;
        OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_I64, &overlapped_waits, 1));
        CHECK_THAT(overlapped_waits >= PANELS - 1 - world_size(), "%d of method %d", (int)overlapped_waits,
                   method);
    }
}

typedef enum routine { GEMM, TRSM, TRMM, SYMM, SYRK, SYR2K, GETRF, POTRF, GEQRF, ROUTINES } routine;

static dla_status apply(routine which, dla_matrix *a, dla_matrix *b, dla_matrix *c, dla_factors **f) {
    switch (which) {
    case GEMM:
        return dla_gemm(DLA_NO_TRANS, DLA_TRANS, 2, a, b, 1, c);
    case TRSM:
        return dla_trsm(DLA_RIGHT, DLA_LOWER, DLA_TRANS, DLA_NON_UNIT, 1, a, c);
    case TRMM:
        return dla_trmm(DLA_LEFT, DLA_UPPER, DLA_NO_TRANS, DLA_UNIT, 2, a, c);
    case SYMM:
        return dla_symm(DLA_LEFT, DLA_UPPER, 2, a, b, 1, c);
    case SYRK:
        return dla_syrk(DLA_LOWER, DLA_NO_TRANS, 2, a, 1, c);
    case SYR2K:
        return dla_syr2k(DLA_LOWER, DLA_TRANS, 2, a, b, 1, c);
    default:
        return dla_factor(c, GPU_METHODS[which - GETRF], NULL, f);
    }
}

/* A resident matrix's scan for NaN takes launches of its own. */
SERIAL_TEST(device, one_rank_is_one_routine) {
    enum { N = 1900 };
    static const int inputs[] = {3, 2, 2, 3, 2, 3, 1, 1, 1};
    use_defaults();
    for (routine which = GEMM; which < ROUTINES; which++) {
        for (dla_memory memory = DLA_MEMORY_HOST; memory <= DLA_MEMORY_DEVICE; memory++) {
            dla_matrix *x[3];
            dla_factors *f = NULL;
            for (int i = 0; i < 3; i++)
                x[i] = random_matrix(dla_world(), N, N, memory, true);
            stand_in_counts before = counts_now();
            OK(apply(which, x[0], x[1], x[2], &f));
            stand_in_counts used = counts_since(before);
            double shares = memory == DLA_MEMORY_HOST, share = 4.0 * N * N;
            CHECK(used.solver_calls == (which >= GETRF) && (used.launches == 1 || (memory && f)));
            CHECK_BELOW(fabs((double)used.bytes_to_device / share - shares * inputs[which]), 0.01);
            CHECK_BELOW(fabs((double)used.bytes_to_host / share - shares), 0.01);
            CHECK(used.waits <= 16);
            dla_factors_destroy(f);
            for (int i = 0; i < 3; i++)
                dla_matrix_destroy(x[i]);
        }
    }
}

SERIAL_TEST(device, spectra_are_one_routine) {
    enum { N = 800 };
    use_defaults();
    dla_matrix *x[3];
    for (int i = 0; i < 3; i++)
        x[i] = keep(random_matrix(dla_world(), N, N, DLA_MEMORY_HOST, true));
    double *values = case_memory(2 * (int64_t)N, sizeof *values);
    stand_in_counts before = counts_now();
    OK(dla_eigh(x[0], values, x[1], NULL, NULL));
    OK(dla_svd(x[0], values + N, x[1], x[2]));
    stand_in_counts used = counts_since(before);
    CHECK(used.solver_calls == 2 && used.launches == 4);
    CHECK_BELOW((double)(used.bytes_to_device + used.bytes_to_host) / (4.0 * N * N), 6.01);
    for (int i = 0; i < N; i++)
        CHECK_BELOW(fabs(values[i] - values[2 * N - 1 - i]), N * values[N] * epsilon_of(DLA_F32));
}

static void check_few_steps(stand_in_counts *before, int64_t most) {
    stand_in_counts used = counts_since(*before);
    CHECK_THAT(used.launches + used.waits < most, "%d launches and %d waits", (int)used.launches,
               (int)used.waits);
    *before = counts_now();
}

TEST_ON(device, solves_and_diagonals_take_few_steps, 4) {
    enum { N = 1024 };
    use_defaults();
    dla_matrix *b = keep(random_matrix(dla_world(), N, N, DLA_MEMORY_DEVICE, false));
    for (int method = 0; method < 3; method++) {
        dla_factors *f = factored(keep(random_matrix(dla_world(), N, N, DLA_MEMORY_DEVICE, true)),
                                  GPU_METHODS[method], DLA_LOWER);
        stand_in_counts before = counts_now();
        OK(dla_solve(f, DLA_NO_TRANS, b, b));
        check_few_steps(&before, N / 2);
    }
    stand_in_counts before = counts_now();
    OK(dla_matrix_fill_identity(b));
    OK(dla_shift_diagonal(2, b));
    CHECK(counts_since(before).bytes_to_device + counts_since(before).bytes_to_host <= (int64_t)N * 3 * 4);
    check_few_steps(&before, 16);
    CHECK(dense_equal(values_of(b), dense_sum(2, dense_identity(N), 1, dense_identity(N))));
}

TEST_ON(device, small_calls_stay_on_the_host, 2) {
    use_defaults();
    stand_in_counts before = counts_now();
    dla_matrix *a = keep(random_matrix(dla_world(), 600, 600, DLA_MEMORY_HOST, true));
    dla_matrix *tall = keep(random_matrix(dla_world(), 400000, 64, DLA_MEMORY_HOST, false));
    dla_matrix *gram = keep(random_matrix(dla_world(), 64, 64, DLA_MEMORY_HOST, false));
    factored(a, DLA_LU, DLA_LOWER);
    OK(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, tall, tall, 0, gram));
    stand_in_counts used = counts_since(before);
    CHECK(used.launches == 0 && used.bytes_to_device == 0 && used.live_objects == 0);
}

static double share_on_gpu(const char *operation) {
    dla_counters counted;
    OK(dla_counters_get(operation, &counted));
    double flops[] = {counted.device_flops, counted.flops};
    OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, flops, 2));
    return flops[0] / flops[1];
}

TEST_ON(device, heavy_calls_compute_there, 2) {
    enum { N = 2048 };
    use_defaults();
    dla_counters_enable(true);
    dla_matrix *x[3], *a, *b, *solution;
    for (int i = 0; i < 3; i++)
        x[i] = keep(random_matrix(dla_world(), N, N, DLA_MEMORY_HOST, true));
    for (routine which = GEMM; which < GETRF; which++) {
        dla_counters_reset();
        OK(apply(which, x[0], x[1], x[2], NULL));
        CHECK(share_on_gpu(NULL) > 0.9);
    }
    OK(dla_eigh(x[0], case_memory(N, sizeof(double)), x[1], NULL, NULL));

    CHECK(share_on_gpu("dla_eigh") > 0.5);

    dla_factors *f =
        factored(keep(random_matrix(dla_world(), N, N, DLA_MEMORY_DEVICE, true)), DLA_LU, DLA_LOWER);
    OK(dla_inverse(f, keep(random_matrix(dla_world(), N, N, DLA_MEMORY_DEVICE, false))));
    CHECK(share_on_gpu("dla_inverse") > 0.9);

    dla_report report;
    OK(dla_matrix_clone(keep(random_matrix(dla_world(), N, N, DLA_MEMORY_HOST, false)), DLA_F64, &a));
    OK(dla_matrix_view(keep(a), 0, 0, N, 1, &b));
    OK(dla_matrix_create_like(keep(b), DLA_F64, &solution));
    OK(dla_linsolve(a, b, keep(solution), &(dla_linsolve_options){.mixed_precision = 1}, &report));
    CHECK(report.precision == DLA_F32 && share_on_gpu("dla_linsolve") > 0.7);
    dense first = dense_constant(N, 1, 0);
    AT(first, 0, 0) = 1;
    CHECK_BELOW(dense_norm(dense_sum(-1, first, 1, values_of(solution))), 1e-9);
}
