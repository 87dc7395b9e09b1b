#include "support/harness.h"

#include "core/settings.h"
#include "dist/handles/passes.h"
#include "support/device.h"
#include <criterion/hooks.h>
#include <criterion/internal/ordered-set.h>
#include <criterion/options.h>
#include <ftw.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_TEMPLATE "/tmp/dla-test-XXXXXX"
enum { SKIPPED = 77 };

typedef struct deferred {
    void (*release)(void *);
    void *object;
    struct deferred *older;
} deferred;

static deferred *newest, *before_sweep;
static uint64_t random_state;
static int current_case = -1;
static tuning default_tuning;
static char folder[sizeof FOLDER_TEMPLATE];
static int64_t held_before_attempt;
static int failing_rank;
static size_t tests_passed;

int world_rank(void) {
    return dla_grid_rank(dla_world());
}

int world_size(void) {
    return dla_grid_size(dla_world());
}

void fail_test(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: rank %d, case %d: ", file, line, world_rank(), current_case);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void check_below(const char *file, int line, const char *text, double value, double limit) {
    if (!(value < limit))
        fail_test(file, line, "%s is %g, which is not below %g", text, value, limit);
}

void check_failure(const char *file, int line, dla_status got, dla_status expected, const char *words) {
    if (got != expected || !strstr(dla_error_message(), words))
        fail_test(file, line, "expected status %d with \"%s\", got %d with \"%s\"", expected, words, got,
                  got == DLA_OK ? "" : dla_error_message());
    failure mine = {.status = got, .row = dla_error_row(), .col = dla_error_col()};
    snprintf(mine.message, sizeof mine.message, "%s", dla_error_message());
    failure first = mine;
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_BYTE, &first, sizeof first));
    if (first.row != mine.row || first.col != mine.col || strcmp(first.message, mine.message) != 0)
        fail_test(file, line, "\"%s\" here, but \"%s\" on rank 0", mine.message, first.message);
}

void fail_allocations_on(int rank) {
    failing_rank = rank;
}

int64_t arm_allocation(int64_t successes) {
    held_before_attempt = dlai_bytes_held();
    dlai_fail_allocation_after(world_rank() == failing_rank ? successes : -1, true);
    return successes;
}

bool allocation_failed(const char *file, int line, dla_status got, int64_t attempt) {
    bool unused = dlai_fail_allocation_after(-1, false);
    if (got == DLA_OK && world_rank() == failing_rank && !unused)
        fail_test(file, line, "the failure of allocation %d went unnoticed", (int)attempt);
    if (got == DLA_OK)
        return false;
    check_failure(file, line, got, DLA_ERR_MEMORY, "bytes");
    if (dlai_bytes_held() != held_before_attempt)
        fail_test(file, line, "the failure of allocation %d leaks", (int)attempt);
    return true;
}

void *defer(void (*release)(void *), void *object) {
    deferred *entry = malloc(sizeof *entry);
    CHECK(entry);
    *entry = (deferred){release, object, newest};
    newest = entry;
    return object;
}

static void release_down_to(const deferred *kept) {
    while (newest != kept) {
        deferred entry = *newest;
        free(newest);
        newest = entry.older;
        entry.release(entry.object);
    }
}

void *case_memory(int64_t count, int64_t size) {
    void *memory = calloc((size_t)max64(1, count), (size_t)size);
    CHECK(memory);
    return defer(free, memory);
}

int64_t draw(int64_t low, int64_t high) {
    random_state = mix_bits(random_state);
    return low + (int64_t)(random_state % (uint64_t)(high - low + 1));
}

static double setting(const char *name, double otherwise) {
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : otherwise;
}

static void shrink_thresholds(void) {
    dlai_tuning.message_bytes = draw(0, 3) ? default_tuning.message_bytes : 64 * draw(1, 4);
    dlai_tuning.tile_elements = draw(40, 400);
    dlai_tuning.router_bytes = draw(200, 2000);

    int64_t *const widths[] = {
        &dlai_tuning.factor_panel,    &dlai_tuning.ldl_panel,     &dlai_tuning.pivoted_qr_panel,
        &dlai_tuning.reflector_panel, &dlai_tuning.product_panel, &dlai_tuning.trsm_panel,
        &dlai_tuning.inverse_panel,   &dlai_tuning.merge_panel,   &dlai_tuning.mirror_panel,
        &dlai_tuning.few_columns,     &dlai_tuning.band_part_rows};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        *widths[i] = draw(2, 20);
    dlai_tuning.reduction_panel = draw(1, 3);
    dlai_tuning.tsqr_leaf_rows = 32 * dlai_tuning.factor_panel;

    dlai_tuning.divide_leaf = draw(2, 3);
    dlai_tuning.hegst_leaf = draw(4, 40);
    dlai_tuning.strip_width = draw(3, 20);
    dlai_tuning.permute_width = draw(1, 5);
    dlai_tuning.smallest_block = draw(1, 3);
    dlai_tuning.slice_flops = draw(100, 5000);
    dlai_tuning.update_width = draw(2, 24);
    dlai_tuning.whim = (uint64_t)draw(1, 1 << 30);
    dlai_tuning.keeps_layouts = draw(0, 2);
    dlai_tuning.packet_bytes = 256 + 8 * (int64_t)(dlai_tuning.whim % 251);
    dlai_tuning.window_rows = 1 + (int64_t)(dlai_tuning.whim % 19);
    dlai_tuning.schur_block = 4 + (int64_t)(dlai_tuning.whim % 7);
    dlai_tuning.equation_leaf = 3 + (int64_t)(dlai_tuning.whim % 23);
}

/* Puts the world's ranks on hosts at random, as far as routes and subgrids can tell. */
static void pretend_hosts(int count) {
    cluster *k = &dla_world()->group->cluster;
    if (!k->host_of)
        return;
    for (int rank = 0; rank < k->size; rank++) {
        int other = count == 1 ? 0 : draw(1, k->size) <= count ? rank : (int)draw(0, rank);
        k->host_of[rank] = other == rank ? rank : k->host_of[other];
    }
    dlai_cluster_sort(k);
}

static void check_arenas(void) {
    const char *name = dlai_overrunning_call;
    CHECK_THAT(!name, "%s has taken scratch that it had not prepared", name);
}

int first_case(void) {
    before_sweep = newest;
    return (int)setting("DLA_TEST_CASE", 0);
}

bool start_case(int number, int count) {
    check_arenas();
    release_down_to(before_sweep);
    dlai_tuning = default_tuning;
    bool more = number < setting("DLA_TEST_CASE",
                                 count * setting("DLA_TEST_ROUNDS", 1) * setting("DLA_TEST_SHARE", 1) - 1) +
                             1;
    current_case = more ? number : -1;
    random_state =
        mix_bits((uint64_t)setting("DLA_TEST_SEED", 0) * 64 + (uint64_t)world_size()) + (uint64_t)number;
    bool shrunk = more && draw(0, 3);
    if (shrunk)
        shrink_thresholds();
    tune_for_device(random_state, shrunk);
    pretend_hosts(shrunk ? (int)draw(1, world_size()) : 1);
    return more;
}

static const char *joined(const char *directory, const char *name) {
    char *path;
    CHECK(asprintf(&path, "%s/%s", directory, name) > 0);
    return defer(free, path);
}

const char *temporary_path(const char *name) {
    return joined(folder, name);
}

const char *public_path(const char *name) {
    return joined(getenv("DLA_TEST_DATA"), name);
}

const char *temporary_file(const char *name, const void *bytes, size_t count) {
    const char *path = temporary_path(name);
    if (world_rank() == 0) {
        FILE *file = fopen(path, "wb");
        CHECK(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    }
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void run_test(test_body *body) {
    tuning before = dlai_tuning;
    char first_folder[PATH_MAX];
    CHECK(getcwd(first_folder, sizeof first_folder));
    strcpy(folder, FOLDER_TEMPLATE);
    random_state = 0;
    load_device();
    OK(dla_init(NULL, NULL));
    CHECK(world_rank() > 0 || mkdtemp(folder));
    OK(dla_grid_broadcast(dla_world(), DLA_SCOPE_ALL, 0, DLA_BYTE, folder, sizeof folder));
    default_tuning = dlai_tuning;
    failing_rank = world_size() - 1;
    body();
    check_arenas();
    release_down_to(NULL);
    OK(dla_grid_barrier(dla_world(), DLA_SCOPE_ALL));
    CHECK(world_rank() > 0 || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    OK(dla_finalize());
    check_device_is_clear();
    CHECK_THAT(dlai_bytes_held() == 0, "dla still holds %ld bytes", (long)dlai_bytes_held());
    dlai_tuning = before;
    CHECK(setlocale(LC_ALL, "C") && chdir(first_folder) == 0);
}

static test_body *body_named(struct criterion_test_set *tests, const char *name) {
    char full[200];
    FOREACH_SET(struct criterion_suite_set * suite, tests->suites) {
        FOREACH_SET(struct criterion_test * test, suite->tests) {
            snprintf(full, sizeof full, "%s/%s", test->category, test->name);
            if (strcmp(full, name) == 0)
                return *(test_body **)test->data->data;
        }
    }
    fail_test(__FILE__, __LINE__, "there is no test %s", name);
}

/* Criterion gives each test a process of its own, and starting MPI takes longer than most tests do. */
static void run_together(struct criterion_test_set *tests, int count, char **names) {
    failure f = {0};
    dlai_comm_start(&f, NULL, NULL);
    CHECK(f.status == DLA_OK && count > 0);
    for (int i = 0; i < count; i++) {
        double start = dla_seconds();
        if (dlai_comm_world().rank == 0)
            fprintf(stderr, "%s ", names[i]);
        run_test(body_named(tests, names[i]));
        if (dlai_comm_world().rank == 0)
            fprintf(stderr, "passed in %.2f s\n", dla_seconds() - start);
    }
    dlai_comm_stop();
}

ReportHook(POST_ALL)(struct criterion_global_stats *stats) {
    tests_passed = stats->tests_passed;
}

static bool is_left_out(const char *prefix, const char *variable) {
    return criterion_options.pattern && strstr(criterion_options.pattern, prefix) && !getenv(variable);
}

/* Criterion's own main succeeds when its filter matches nothing. Its workers look this one up by name. */
__attribute__((visibility("default"))) int main(int argc, char **argv) {
    struct criterion_test_set *tests = criterion_initialize();
    int status = EXIT_SUCCESS;
    if (argc > 1 && strcmp(argv[1], "--together") == 0) {
        run_together(tests, argc - 2, argv + 2);
    } else if (criterion_handle_args(argc, argv, true)) {
        if (is_left_out("/large_", "DLA_TEST_LARGE")) {
            puts("skipped: set DLA_TEST_LARGE to run the tests that need up to 9 GB");
            status = SKIPPED;
        } else if (is_left_out("/public_", "DLA_TEST_DATA")) {
            puts("skipped: DLA_TEST_DATA does not name the folder of public matrices");
            status = SKIPPED;
        } else if (!criterion_run_all_tests(tests) || tests_passed == 0) {
            status = EXIT_FAILURE;
        }
    }
    criterion_finalize(tests);
    return status;
}
