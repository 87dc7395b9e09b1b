/* A GPU that has no room or that fails, and faults that the stand-in must catch. */
#include "core/device/session.h"
#include "ops/device/checks.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 40 };

static bool is_last_rank(void) {
    return world_rank() == world_size() - 1;
}

static dla_layout small_blocks(dla_memory memory) {
    return (dla_layout){4, 4, .memory = memory};
}

/* Also those of the streams and handles, which are made anew each time. */
TEST_ON(device, without_room_all_use_the_cpu, 4) {
    for (int variant = 0; variant < 6; variant++) {
        dla_method method = GPU_METHODS[variant % 3];
        dla_layout layout = small_blocks(DLA_MEMORY_HOST);
        dense values = dense_for(method, DLA_LOWER, DLA_F64, N);
        bool required = variant >= 3;
        for (int64_t successes = 0, failed = 1; failed;
             successes += successes >= 3 && successes < 33 ? 10 : 1) {
            dla_matrix *a = lay(dla_world(), DLA_F64, &layout, values);
            dla_factors *f;
            dlai_sessions_drop();
            require_gpus(required);
            stand_in_counts before = counts_now();
            STAND_IN(stand_in_fail_allocation, is_last_rank() ? successes : -1);
            dla_status status = dla_factor(a, method, NULL, &f);
            failed = !STAND_IN(stand_in_fail_allocation, -1) && is_last_rank();
            if (status != DLA_OK)
                FAILS(status, status == DLA_ERR_MEMORY ? status : DLA_ERR_DEVICE, "GPU 0");
            failed = on_any_rank(failed);
            /* Where it is required, a second try without copies may get the memory. */
            CHECK(on_any_rank(counts_since(before).launches > 0) ==
                  (status == DLA_OK && (required || !failed)));
            CHECK(status == DLA_OK || (failed && required));
            require_gpus(true);
            if (status == DLA_OK)
                check_factors_solve(values, keep_factors(f), DLA_F64, DLA_NO_TRANS, 2);
            else
                CHECK(!f && dense_equal(values_of(a), values));
        }
    }
}

TEST_ON(device, a_matrix_that_does_not_fit_lives_on_the_host, 3) {
    dense values = dense_definite(DLA_C64, N);
    dla_layout layout = small_blocks(DLA_MEMORY_DEVICE);
    dla_matrix *resident = lay(dla_world(), DLA_C64, &layout, values), *a;
    CHECK(lives_on_gpu(resident));
    stand_in_counts before = counts_now();
    if (is_last_rank())
        STAND_IN(stand_in_limit_memory, before.device_bytes + 100);
    FAILS(dla_matrix_clone(resident, DLA_DEFAULT_TYPE, &a), DLA_ERR_MEMORY, "which DLA_DEVICE requires");
    require_gpus(false);
    OK(dla_matrix_clone(resident, DLA_DEFAULT_TYPE, &a));
    CHECK(!lives_on_gpu(keep(a)) && dense_equal(values_of(a), values) &&
          counts_since(before).device_bytes == 0);
    check_factors_solve(values, factored(resident, DLA_CHOLESKY, DLA_UPPER), DLA_C64, DLA_NO_TRANS, 3);
}

TEST_ON(device, a_named_gpu_has_room_for_the_buffers, 3) {
    int device;
    dlai_sessions_drop();
    if (is_last_rank())
        STAND_IN(stand_in_limit_memory, 100 << 20);
    FAILS(dla_grid_device(dla_world(), &device), DLA_ERR_DEVICE, "no memory for its buffers");
    require_gpus(false);
    OK(dla_grid_device(dla_world(), &device));
    CHECK(device == -1);
    STAND_IN(stand_in_limit_memory, -1);
    OK(dla_grid_device(dla_world(), &device));
    CHECK(device == 0 && counts_now().device_bytes >= STAGING_BYTES);
}

static dla_status attempt(int kind, dla_matrix *a, dla_matrix *b) {
    dla_factors *f = NULL;
    dla_matrix *copy = NULL;
    dla_report report = {0};
    double values[N];
    dla_status status = kind < 3    ? dla_factor(a, GPU_METHODS[kind], NULL, &f)
                        : kind == 3 ? dla_gemm(DLA_NO_TRANS, DLA_TRANS, 1, a, a, 1, b)
                        : kind == 4 ? dla_eigh(a, values, b, NULL, NULL)
                        : kind == 5
                            ? dla_matrix_clone(a, DLA_F32, &copy)
                            : dla_linsolve(a, b, b, &(dla_linsolve_options){.keep_factors = 1}, &report);
    CHECK(status == DLA_OK || (!f && !copy && !report.factors));
    dla_factors_destroy(f ? f : (dla_factors *)report.factors);
    dla_matrix_destroy(copy);
    return status;
}

/* An error anywhere in one rank's work is every rank's verdict, and none is missed. */
TEST_ON(device, an_error_is_one_verdict, 4) {
    dense values = dense_definite(DLA_F64, N);
    for (int variant = 0; variant < 14; variant++) {
        dla_layout layout = small_blocks((dla_memory)(variant % 2));
        for (int64_t successes = 0, failed = 1; failed; successes += 1 + successes / 2) {
            dla_matrix *a = lay(dla_world(), DLA_F64, &layout, values),
                       *b = lay(dla_world(), DLA_F64, &layout, values);
            STAND_IN(stand_in_fail_work, is_last_rank() ? successes : -1);
            dla_status status = attempt(variant / 2, a, b);
            failed = !STAND_IN(stand_in_fail_work, -1) && is_last_rank();
            if (status != DLA_OK)
                FAILS(status, DLA_ERR_DEVICE, "GPU 0 has failed: cu");
            failed = on_any_rank(failed);
            CHECK_THAT((status != DLA_OK) == failed, "variant %d, after %d", variant, (int)successes);
        }
    }
}

static const device_driver *sound;

static void await_nothing(device_queue *q, int event) {
    (void)q, (void)event;
}

static void follow_only_copies(device_queue *q, lane l, int event) {
    if (l == COMPUTING)
        sound->follow(q, l, event);
}

static void follow_only_computing(device_queue *q, lane l, int event) {
    if (l == COPYING)
        sound->follow(q, l, event);
}

/* Of A = L L^T. */
static bool factors_rightly(const device_driver *driver) {
    dense a = dense_definite(DLA_F64, N);
    dla_matrix *x = lay(dla_world(), DLA_F64, NULL, a), *product = lay(dla_world(), DLA_F64, NULL, a);
    dla_factors *f;
    dlai_sessions_drop();
    dlai_gpu = driver;
    dla_status status = dla_factor(x, DLA_CHOLESKY, NULL, &f);
    dla_factors_destroy(f);
    OK(dla_keep_triangle(DLA_LOWER, x));
    OK(dla_gemm(DLA_NO_TRANS, DLA_TRANS, 1, x, x, 0, product));
    dlai_gpu = sound;
    return status == DLA_OK && scaled_error(DLA_F64, values_of(product), a, N * dense_norm(a)) < THRESHOLD;
}

SERIAL_TEST(device, a_planted_missing_wait_is_caught) {
    sound = dlai_gpu;
    device_driver planted[] = {*sound, *sound, *sound};
    planted[0].await = await_nothing;
    planted[1].follow = follow_only_copies;
    planted[2].follow = follow_only_computing;
    CHECK(factors_rightly(sound));
    for (int i = 0; i < 3; i++)
        CHECK_THAT(!factors_rightly(&planted[i]), "fault %d", i);
}

static bool refuse_size(device_queue *q, const solver_job *job, int64_t bytes[2]) {
    sound->measure(q, job, bytes);
    return false;
}

SERIAL_TEST(device, a_size_that_cusolver_refuses_takes_the_general_algorithm) {
    sound = dlai_gpu;
    device_driver refusing = *sound;
    refusing.measure = refuse_size;
    dense values = dense_definite(DLA_F64, N);
    dla_matrix *a = lay(dla_world(), DLA_F64, &ON_GPU, values), *z = lay(dla_world(), DLA_F64, NULL, values);
    double eigenvalues[N];
    stand_in_counts before = counts_now();
    dlai_gpu = &refusing;
    OK(dla_eigh(a, eigenvalues, z, NULL, NULL));
    CHECK(counts_since(before).launches > 0);
    check_factors_solve(values, factored(a, DLA_LU, DLA_LOWER), DLA_F64, DLA_TRANS, 2);
    dlai_gpu = sound;
    CHECK(counts_since(before).solver_calls == 0);
    dense vectors = values_of(z), scaled = values_of(z);
    EACH (scaled, i, j)
        AT(scaled, i, j) *= eigenvalues[j];
    CHECK_BELOW(scaled_error(DLA_F64, dense_product(values, vectors), scaled, N * dense_norm(values)),
                THRESHOLD);
    CHECK(dense_norm(vectors) >= 1);
}

/* The signal that ends a process which does that, or 0. */
static int signal_from(void (*misuse)(dla_local entries), dla_memory memory) {
    dla_local entries;
    OK(dla_matrix_local(lay(dla_world(), DLA_F64, &(dla_layout){.memory = memory}, dense_identity(N)),
                        &entries));
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        close(STDERR_FILENO);
        misuse(entries);
        _exit(0);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void read_on_host(dla_local entries) {
    dlai_block_nrm2(block_packed(DLA_F64, entries.data, N, 1));
}

static void read_on_device(dla_local entries) {
    dlai_session_begin(&(failure){0});
    dlai_gpu->sum_sizes(dlai_session->queue, block_packed(DLA_F64, entries.data, N, 1));
}

SERIAL_TEST(device, a_planted_read_of_the_other_memory_is_caught) {
    CHECK(signal_from(read_on_host, DLA_MEMORY_HOST) == 0);
    CHECK(signal_from(read_on_host, DLA_MEMORY_DEVICE) == SIGSEGV);
    CHECK(signal_from(read_on_device, DLA_MEMORY_DEVICE) == 0);
    CHECK(signal_from(read_on_device, DLA_MEMORY_HOST) == SIGABRT);
}
