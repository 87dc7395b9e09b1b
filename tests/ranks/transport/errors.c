/* Makes MPI's functions fail on rank 1, either in place of their work ("skip") or after it ("after").
 *
 *     test-errors each                   every call in turn, both ways, each in a forked copy of the rank
 *     test-errors agreed                 the calls whose failure is a status
 *     test-errors FUNCTION skip|after    one call, which is to end the job */
#include "check.h"

#include <sys/mman.h>
#include <sys/wait.h>

typedef enum moment { SKIP, AFTER } moment;

static const char *target;
static moment target_moment;
static int calls_to_spare;
static bool forking;
static const char *failed_in_copy;
static int copies;

/* The copy must end the job with the cause, before it calls on MPI for anything else. */
static bool fails_in_copy(const char *function) {
    pid_t copy = fork();
    CHECK(copy >= 0);
    if (copy == 0) {
        dup2(memfd_create("messages", 0), STDERR_FILENO);
        failed_in_copy = function;
        return true;
    }
    int status;
    CHECK(waitpid(copy, &status, 0) == copy);
    check(status == 0, ++copies, function);
    return false;
}

int MPI_Abort(MPI_Comm comm, int errorcode) {
    if (!failed_in_copy)
        return PMPI_Abort(comm, errorcode);
    char printed[512] = "", meaning[MPI_MAX_ERROR_STRING];
    MPI_Error_string(MPI_ERR_OTHER, meaning, &(int){0});
    _exit(pread(STDERR_FILENO, printed, sizeof printed - 1, 0) <= 0 || errorcode == 0 ||
          !strstr(printed, failed_in_copy) || !strstr(printed, meaning));
}

static bool fails(const char *function, moment now, bool is_fatal) {
    if (failed_in_copy)
        _exit(EXIT_FAILURE);
    if (forking)
        return is_fatal && fails_in_copy(function);
    return target && now == target_moment && strcmp(function, target) == 0 && calls_to_spare-- == 0;
}

#define INTERCEPT(is_fatal, name, parameters, ...)                                                           \
    int MPI_##name parameters {                                                                              \
        if (fails("MPI_" #name, SKIP, is_fatal))                                                             \
            return MPI_ERR_OTHER;                                                                            \
        int result = PMPI_##name(__VA_ARGS__);                                                               \
        return fails("MPI_" #name, AFTER, is_fatal) ? MPI_ERR_OTHER : result;                                \
    }
#define FATAL(...) INTERCEPT(true, __VA_ARGS__)
#define AGREED(...) INTERCEPT(false, __VA_ARGS__)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names */
/* clang-format off */
FATAL(Bcast, (void *b, int n, MPI_Datatype t, int r, MPI_Comm c), b, n, t, r, c)
FATAL(Ibcast, (void *b, int n, MPI_Datatype t, int r, MPI_Comm c, MPI_Request *q), b, n, t, r, c, q)
FATAL(Allreduce, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c), a, b, n, t, o, c)
FATAL(Iallreduce, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c, MPI_Request *q),
      a, b, n, t, o, c, q)
FATAL(Reduce, (const void *a, void *b, int n, MPI_Datatype t, MPI_Op o, int r, MPI_Comm c),
      a, b, n, t, o, r, c)
FATAL(Allgather, (const void *a, int m, MPI_Datatype s, void *b, int n, MPI_Datatype t, MPI_Comm c),
      a, m, s, b, n, t, c)
FATAL(Alltoall, (const void *a, int m, MPI_Datatype s, void *b, int n, MPI_Datatype t, MPI_Comm c),
      a, m, s, b, n, t, c)
FATAL(Isend, (const void *b, int n, MPI_Datatype t, int r, int g, MPI_Comm c, MPI_Request *q),
      b, n, t, r, g, c, q)
FATAL(Irecv, (void *b, int n, MPI_Datatype t, int r, int g, MPI_Comm c, MPI_Request *q), b, n, t, r, g, c, q)
FATAL(Iprobe, (int r, int g, MPI_Comm c, int *found, MPI_Status *s), r, g, c, found, s)
FATAL(Test, (MPI_Request *q, int *done, MPI_Status *s), q, done, s)
FATAL(Wait, (MPI_Request *q, MPI_Status *s), q, s)
FATAL(Waitany, (int n, MPI_Request q[], int *which, MPI_Status *s), n, q, which, s)
FATAL(Op_create, (MPI_User_function *f, int commutes, MPI_Op *o), f, commutes, o)
FATAL(Comm_group, (MPI_Comm c, MPI_Group *g), c, g)
FATAL(Comm_free, (MPI_Comm *c), c)
FATAL(Put, (const void *b, int m, MPI_Datatype s, int r, MPI_Aint at, int n, MPI_Datatype t, MPI_Win w),
      b, m, s, r, at, n, t, w)
FATAL(Get, (void *b, int m, MPI_Datatype s, int r, MPI_Aint at, int n, MPI_Datatype t, MPI_Win w),
      b, m, s, r, at, n, t, w)
FATAL(Fetch_and_op, (const void *a, void *b, MPI_Datatype t, int r, MPI_Aint at, MPI_Op o, MPI_Win w),
      a, b, t, r, at, o, w)
FATAL(Win_lock_all, (int a, MPI_Win w), a, w)
FATAL(Win_unlock_all, (MPI_Win w), w)
FATAL(Win_flush, (int r, MPI_Win w), r, w)
FATAL(Win_flush_all, (MPI_Win w), w)
FATAL(Win_flush_local_all, (MPI_Win w), w)
FATAL(Win_free, (MPI_Win *w), w)
AGREED(Comm_dup, (MPI_Comm c, MPI_Comm *made), c, made)
AGREED(Comm_split, (MPI_Comm c, int color, int key, MPI_Comm *made), c, color, key, made)
AGREED(Comm_split_type, (MPI_Comm c, int t, int key, MPI_Info i, MPI_Comm *made), c, t, key, i, made)
AGREED(Win_allocate, (MPI_Aint n, int u, MPI_Info i, MPI_Comm c, void *b, MPI_Win *w), n, u, i, c, b, w)
AGREED(Win_create, (void *b, MPI_Aint n, int u, MPI_Info i, MPI_Comm c, MPI_Win *w), b, n, u, i, c, w)
AGREED(Comm_spawn_multiple, (int n, char *p[], char **a[], const int m[], const MPI_Info i[], int r, MPI_Comm c,
                             MPI_Comm *made, int e[]), n, p, a, m, i, r, c, made, e)
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

enum { N = 12 };

static dla_matrix *definite_on(dla_grid *grid) {
    dla_matrix *a;
    OK(dla_matrix_create(grid, DLA_F64, N, N, &(dla_layout){.block_rows = 4, .block_cols = 4}, &a));
    OK(dla_matrix_fill_random(a, 1));
    OK(dla_shift_diagonal(N, a));
    return a;
}

static void compute_on(dla_grid *grid) {
    double values[N];
    dla_matrix *a = definite_on(grid);
    dla_matrix *b = definite_on(dla_world());
    OK(dla_grid_set_broadcast(dla_world(), DLA_SCOPE_ALL, DLA_BROADCAST_NATIVE));
    OK(dla_gemm_using(DLA_ALGORITHM_SUMMA, DLA_NO_TRANS, DLA_TRANS, 1, a, a, 0, b));
    OK(dla_grid_set_broadcast(dla_world(), DLA_SCOPE_ALL, DLA_BROADCAST_AUTO));
    OK(dla_eigh(a, values, b, NULL, NULL));
    const dla_method methods[] = {DLA_LU, DLA_CHOLESKY, DLA_QR};
    for (int i = 0; i < 3; i++) {
        dla_factors *factors;
        OK(dla_redistribute(a, b));
        OK(dla_factor(b, methods[i], NULL, &factors));
        dla_factors_destroy(factors);
    }
    dla_matrix_destroy(a);
    dla_matrix_destroy(b);
}

static void exchange_entries(void) {
    const int both[] = {0, 1};
    double entries[N] = {0};
    dla_matrix *a = definite_on(dla_world());
    for (dla_access_mode mode = DLA_ACCESS_DEFERRED; mode <= DLA_ACCESS_PAIRWISE; mode++) {
        OK(dla_access_begin(a, mode));
        CHECK(mode != DLA_ACCESS_PAIRWISE || (!dla_access_post(a, both, 2) && !dla_access_start(a, both, 2)));
        OK(dla_accumulate(a, 0, 0, 1, N, entries, 1));
        OK(dla_get(a, 1, 0, 1, N, entries, 1));
        CHECK(mode != DLA_ACCESS_PAIRWISE || (!dla_access_complete(a) && !dla_access_wait(a)));
        OK(dla_access_end(a));
    }
    dla_matrix_destroy(a);
}

static void work(void) {
    dla_grid *column;
    OK(dla_grid_from_comm(MPI_COMM_WORLD, 2, 1, &column));
    compute_on(column);
    dla_grid_destroy(column);
    exchange_entries();
}

static void aim_at(const char *function, moment when, int spared) {
    target = when == SKIP || dla_grid_rank(dla_world()) == 1 ? function : NULL;
    target_moment = when;
    calls_to_spare = spared;
}

/* All ranks skip a call, or one reports a failure after it. */
static void check_access_without_windows(dla_matrix *a) {
#ifdef OPEN_MPI
    OK(dla_access_begin(a, DLA_ACCESS_IMMEDIATE));
    OK(dla_access_end(a));
#else
    FAILS(dla_access_begin(a, DLA_ACCESS_IMMEDIATE), DLA_ERR_UNSUPPORTED, "window");
#endif
}

static void check_agreed_failures(void) {
    dla_grid *grid;
    dla_matrix *a = definite_on(dla_world());
    for (moment when = SKIP; when <= AFTER; when++) {
        aim_at("MPI_Comm_dup", when, 1);
        FAILS(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid), DLA_ERR_COMMUNICATION, "communicator");
        aim_at("MPI_Comm_split_type", when, 0);
        FAILS(dla_grid_from_comm(MPI_COMM_WORLD, 0, 0, &grid), DLA_ERR_COMMUNICATION, "communicator");
        aim_at("MPI_Comm_split", when, 0);
        FAILS(dla_grid_create(dla_world(), 0, 0, &grid), DLA_ERR_COMMUNICATION, "communicator");
        for (int spared = 0; spared < 2; spared++) {
            aim_at("MPI_Comm_split", when, spared);
            FAILS(dla_grid_split(dla_world(), 0, &grid), DLA_ERR_COMMUNICATION, "communicator");
        }
        aim_at("MPI_Comm_dup", when, 0);
        FAILS(dla_access_begin(a, DLA_ACCESS_PAIRWISE), DLA_ERR_COMMUNICATION, "communicator");
        aim_at("MPI_Comm_dup", when, 0);
        FAILS(dla_grid_spawn(dla_world(), 1, NULL, &grid), DLA_ERR_COMMUNICATION, "communicator");
    }
    aim_at("MPI_Win_allocate", SKIP, 0);
    check_access_without_windows(a);
    aim_at("MPI_Win_create", SKIP, 0);
    check_access_without_windows(a);
    aim_at("MPI_Comm_dup", SKIP, 0);
    FAILS(dla_access_begin(a, DLA_ACCESS_IMMEDIATE), DLA_ERR_COMMUNICATION, "communicator");
    aim_at("MPI_Comm_spawn_multiple", SKIP, 0);
    FAILS(dla_grid_spawn(dla_world(), 1, NULL, &grid), DLA_ERR_COMMUNICATION, "cannot start");
    dla_matrix_destroy(a);
}

int main(int argc, char **argv) {
    OK(dla_init(&argc, &argv));
    CHECK(argc > 1);
    bool is_victim = dla_grid_rank(dla_world()) == 1;
    if (strcmp(argv[1], "agreed") == 0)
        check_agreed_failures();
    else if (strcmp(argv[1], "each") == 0)
        forking = is_victim;
    else if (is_victim && argc > 2)
        target = argv[1], target_moment = strcmp(argv[2], "skip") == 0 ? SKIP : AFTER;
    work();
    CHECK(!failed_in_copy && (!forking || copies > 200));
    forking = false;
    return (int)dla_finalize();
}
