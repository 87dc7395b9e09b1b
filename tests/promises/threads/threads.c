/* Threads at work on groups of their own, and on one group. With the argument "in-turn", MPI allows one
 * thread at a time. With "race", they write one matrix, which the sanitizer must find. */
#include <dla/dla.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 3, N = 70, TALL = 1200, RESULTS = 16 };

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))
#define OK(call) CHECK((call) == DLA_OK)

static void fail(int line) {
    fprintf(stderr, "line %d is not so (%s)\n", line, dla_error_message());
    _Exit(2);
}

typedef struct worker {
    dla_grid *grid;
    uint64_t seed;
    double results[RESULTS];
    int count, reports;
} worker;

static dla_matrix *random_matrix(const worker *w, int64_t rows, int64_t cols) {
    dla_matrix *a;
    OK(dla_matrix_create(w->grid, DLA_F64, rows, cols, NULL, &a));
    OK(dla_matrix_fill_random(a, w->seed + (uint64_t)w->count));
    return a;
}

static void keep_norm(worker *w, dla_matrix *a) {
    OK(dla_norm(DLA_NORM_FROBENIUS, a, &w->results[w->count++]));
    dla_matrix_destroy(a);
}

static int count_report(void *context, const char *task, double fraction) {
    (void)task, (void)fraction;
    ((worker *)context)->reports++;
    return 0;
}

static void solve(worker *w, dla_method method) {
    dla_matrix *a = random_matrix(w, N, N), *b = random_matrix(w, N, 3);
    dla_factors *factors;
    OK(dla_shift_diagonal(N, a));
    OK(dla_factor(a, method, NULL, &factors));
    OK(dla_solve(factors, DLA_NO_TRANS, b, b));
    dla_factors_destroy(factors);
    dla_matrix_destroy(a);
    keep_norm(w, b);
}

static void *work(void *state) {
    worker *w = state;
    dla_set_progress(w->seed % 2 ? count_report : NULL, w);
    for (dla_method method = DLA_LU; method <= DLA_TRIANGULAR; method++)
        solve(w, method);

    dla_matrix *tall = random_matrix(w, TALL, 40), *b = random_matrix(w, TALL, 1),
               *x = random_matrix(w, 40, 1);
    OK(dla_linsolve(tall, b, x, NULL, NULL));
    OK(dla_spectral_norm(tall, &w->results[w->count++]));
    CHECK(dla_linsolve(tall, x, x, NULL, NULL) == DLA_ERR_ARGUMENT &&
          strstr(dla_error_message(), "b is 40 x 1"));
    keep_norm(w, x);
    dla_matrix_destroy(tall);
    dla_matrix_destroy(b);

    dla_matrix *a = random_matrix(w, N, N);
    double values[N];
    OK(dla_eigh(a, values, a, NULL, NULL));
    OK(dla_access_begin(a, DLA_ACCESS_DEFERRED));
    OK(dla_access_end(a));
    w->results[w->count++] = values[0];
    keep_norm(w, a);
    dla_set_progress(NULL, NULL);
    return NULL;
}

/* Each gets the same bits and reports as it does alone. */
static void work_at_once(bool shares_the_world) {
    worker alone[THREADS], together[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        alone[i] = (worker){.grid = dla_world(), .seed = 101 * (uint64_t)i};
        together[i] = alone[i];
        work(&alone[i]);
        if (!shares_the_world)
            OK(dla_grid_duplicate(dla_world(), &together[i].grid));
    }
    dla_counters_enable(1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, &together[i]) == 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        CHECK(together[i].count == alone[i].count && together[i].reports == alone[i].reports);
        for (int k = 0; k < alone[i].count; k++)
            CHECK(together[i].results[k] == alone[i].results[k]);
        dla_grid_destroy(together[i].grid);
    }
}

typedef struct sharer {
    const dla_factors *factors;
    dla_matrix *x;
    pthread_barrier_t *start;
} sharer;

static void *solve_with_shared(void *state) {
    const sharer *s = state;
    pthread_barrier_wait(s->start);
    OK(dla_solve(s->factors, DLA_NO_TRANS, s->x, s->x));
    return NULL;
}

/* Each may be the first, which completes deficient factors. */
static void solve_at_once(dla_method method) {
    worker w = {.grid = dla_world()};
    dla_matrix *thin = random_matrix(&w, 300, 200), *a = random_matrix(&w, 300, 300);
    dla_factors *factors;
    OK(dla_gemm(DLA_NO_TRANS, DLA_TRANS, 1, thin, thin, 0, a));
    OK(dla_factor(a, method, &(dla_factor_options){.tolerance = 1e-8}, &factors));
    CHECK(dla_factors_rank(factors) == 200);
    pthread_barrier_t start;
    CHECK(pthread_barrier_init(&start, NULL, THREADS) == 0);
    sharer sharers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        sharers[i] = (sharer){factors, random_matrix(&w, 300, 2), &start};
        CHECK(pthread_create(&threads[i], NULL, solve_with_shared, &sharers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        keep_norm(&w, sharers[i].x);
        CHECK(w.results[i] == w.results[0]);
    }
    pthread_barrier_destroy(&start);
    dla_factors_destroy(factors);
    dla_matrix_destroy(a);
    dla_matrix_destroy(thin);
}

/* A second thread's call, made while the first is inside one. */
typedef struct intrusion {
    dla_grid *grid;
    const char *refusal; /* or NULL */
    bool made;
} intrusion;

static void *intrude(void *state) {
    const intrusion *second = state;
    for (dla_scope scope = DLA_SCOPE_ALL; scope <= DLA_SCOPE_COL; scope++) {
        dla_status status = dla_grid_barrier(second->grid, scope);
        CHECK(second->refusal ? status == DLA_ERR_STATE && strstr(dla_error_message(), second->refusal)
                              : status == DLA_OK);
    }
    return NULL;
}

static int await_intruder(void *state, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                          int64_t ld) {
    (void)row, (void)col, (void)rows, (void)cols, (void)data, (void)ld;
    intrusion *second = state;
    pthread_t thread;
    CHECK(second->made ||
          (pthread_create(&thread, NULL, intrude, second) == 0 && pthread_join(thread, NULL) == 0));
    second->made = true;
    return 0;
}

/* Afterwards the same call passes. */
static void check_intrusion(dla_grid *grid, const char *refusal) {
    intrusion second = {grid, refusal, false};
    dla_matrix *a = random_matrix(&(worker){.grid = dla_world()}, 200, 200);
    OK(dla_matrix_fill(a, await_intruder, &second));
    CHECK(second.made);
    await_intruder(&(intrusion){grid, NULL, false}, 0, 0, 0, 0, NULL, 0);
    dla_matrix_destroy(a);
}

static void *scale(void *a) {
    for (int i = 0; i < 200; i++)
        OK(dla_scale(-1, a));
    return NULL;
}

static void race(void) {
    dla_matrix *a = random_matrix(&(worker){.grid = dla_world()}, 300, 300);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, scale, a) == 0);
    scale(a);
    pthread_join(other, NULL);
}

int main(int argc, char **argv) {
    OK(dla_init(&argc, &argv));
    bool is_serial = strcmp(dla_backend(), "serial") == 0,
         in_turn = argc > 1 && strcmp(argv[1], "in-turn") == 0;
    if (argc > 1 && !in_turn)
        race();
    dla_grid *reshaped, *duplicate;
    OK(dla_grid_create(dla_world(), 0, 1, &reshaped));
    OK(dla_grid_duplicate(dla_world(), &duplicate));
    check_intrusion(reshaped, is_serial ? NULL : "another thread is in a call on this group");
    check_intrusion(duplicate, in_turn ? "MPI_THREAD_MULTIPLE" : NULL);
    if (!in_turn)
        work_at_once(is_serial);
    if (is_serial) {
        solve_at_once(DLA_QR_PIVOTED);
        solve_at_once(DLA_CHOLESKY_PIVOTED);
    }
    dla_grid_destroy(reshaped);
    dla_grid_destroy(duplicate);
    return dla_finalize() != DLA_OK;
}
