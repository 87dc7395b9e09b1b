#include "trials.h"

#include "arrays.h"
#include <mpi.h>

typedef void routine(const void *first, ...);

#define REAL(name) ps##name##_, pd##name##_
#define COMPLEX(name) pc##name##_, pz##name##_
#define FOUR(name) REAL(name), COMPLEX(name)
routine FOUR(gemm), REAL(syrk), COMPLEX(herk), FOUR(trmm), FOUR(trsm), FOUR(gemr2d), FOUR(getrf), FOUR(getrs),
    FOUR(gesv), FOUR(getri), FOUR(potrf), FOUR(potrs), FOUR(posv), FOUR(potri), FOUR(trtri), FOUR(geqrf),
    FOUR(gels), REAL(syevd), COMPLEX(heevd), REAL(syevx), COMPLEX(heevx), REAL(sygvx), COMPLEX(hegvx),
    FOUR(gesvd);

#define EITHER(symmetric, hermitian) ((routine *[]){REAL(symmetric), COMPLEX(hermitian)})[chosen.type]
#define P(name) EITHER(name, name)

/* Runs the statement that follows once, between two readings of the clock. */
#define TIMED(result)                                                                                        \
    for (bool due = start_together(result); due; (result)->seconds += MPI_Wtime(), due = false)

static bool start_together(outcome *result) {
    MPI_Barrier(MPI_COMM_WORLD);
    result->seconds = -MPI_Wtime();
    return true;
}

/* More than any of the routines asks for. Pages that are not used cost nothing. */
typedef struct workspace {
    void *work, *rwork, *iwork;
    int length;
} workspace;

static workspace ample_workspace(int n) {
    int padded = n + chosen.block * (chosen.procs[0] + chosen.procs[1]);
    int length = 4 * padded * (padded / (chosen.procs[0] * chosen.procs[1]) + 2 * chosen.block + 16);
    return (workspace){room_for((size_t)length), room_for((size_t)length), room_for((size_t)length), length};
}

static void *row_numbers(int n) {
    return room_for((size_t)n + (size_t)chosen.block);
}

static double solve_residual(array a, part used, array x, array b) {
    vector v = probe(b.size[1]);
    return discrepancy(times(a, used, times(x, ALL, v)), times(b, ALL, v));
}

static double inverse_residual(array a, part used, array inverse) {
    vector v = probe(a.size[0]);
    return discrepancy(times(a, used, times(inverse, used, v)), v);
}

static void gemm(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), b = random_array(n, n, GENERAL, 2);
    array c = zero_array(n, n, chosen.block);
    TIMED(result) P(gemm)("N", "N", &n, &n, &n, scalar(1), WHOLE(a), WHOLE(b), scalar(0), WHOLE(c));
    result->residual = solve_residual(a, ALL, b, c);
}

static void syrk(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), c = zero_array(n, n, chosen.block);
    TIMED(result) EITHER(syrk, herk)("L", "N", &n, &n, scalar(1), WHOLE(a), scalar(0), WHOLE(c));
    vector v = probe(n);
    result->residual = discrepancy(times(c, MIRRORED_LOWER, v), times(a, ALL, adjoint_times(a, ALL, v)));
}

static void trmm(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), b = random_array(n, n, GENERAL, 2), x = copy_of(b);
    TIMED(result) P(trmm)("L", "L", "N", "N", &n, &n, scalar(1), WHOLE(a), WHOLE(b));
    result->residual = solve_residual(a, LOWER, x, b);
}

static void trsm(int n, outcome *result) {
    array a = random_array(n, n, DEFINITE, 1), b = random_array(n, n, GENERAL, 2), x = copy_of(b);
    TIMED(result) P(trsm)("L", "L", "N", "N", &n, &n, scalar(1), WHOLE(a), WHOLE(x));
    result->residual = solve_residual(a, LOWER, x, b);
}

static void gemr2d(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), b = zero_array(n, n, chosen.block * 3 / 4 + 1);
    TIMED(result) P(gemr2d)(&n, &n, WHOLE(a), WHOLE(b), &chosen.context);
    result->residual = discrepancy(times(a, ALL, probe(n)), times(b, ALL, probe(n)));
}

typedef struct linear_system {
    array a, factors, b, x;
    int *pivots;
} linear_system;

static linear_system system_of(int m, int n, kind wanted) {
    array a = random_array(m, n, wanted, 1), b = random_array(m, chosen.nrhs, GENERAL, 2);
    return (linear_system){a, copy_of(a), b, copy_of(b), row_numbers(m)};
}

static void lu_in_two_steps(int n, outcome *factoring, outcome *solving) {
    linear_system s = system_of(n, n, GENERAL);
    TIMED(factoring) P(getrf)(&n, &n, WHOLE(s.factors), s.pivots, &factoring->info);
    TIMED(solving) P(getrs)("N", &n, &chosen.nrhs, WHOLE(s.factors), s.pivots, WHOLE(s.x), &solving->info);
    factoring->residual = solving->residual = solve_residual(s.a, ALL, s.x, s.b);
}

static void getrf(int n, outcome *result) {
    lu_in_two_steps(n, result, &(outcome){0});
}

static void getrs(int n, outcome *result) {
    lu_in_two_steps(n, &(outcome){0}, result);
}

static void gesv(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    TIMED(result) P(gesv)(&n, &chosen.nrhs, WHOLE(s.factors), s.pivots, WHOLE(s.x), &result->info);
    result->residual = solve_residual(s.a, ALL, s.x, s.b);
}

static void getri(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    P(getrf)(&n, &n, WHOLE(s.factors), s.pivots, &result->info);
    TIMED(result)
    P(getri)(&n, WHOLE(s.factors), s.pivots, w.work, &w.length, w.iwork, &w.length, &result->info);
    result->residual = inverse_residual(s.a, ALL, s.factors);
}

static void cholesky_in_two_steps(int n, outcome *factoring, outcome *solving) {
    linear_system s = system_of(n, n, DEFINITE);
    TIMED(factoring) P(potrf)("L", &n, WHOLE(s.factors), &factoring->info);
    TIMED(solving) P(potrs)("L", &n, &chosen.nrhs, WHOLE(s.factors), WHOLE(s.x), &solving->info);
    factoring->residual = solving->residual = solve_residual(s.a, ALL, s.x, s.b);
}

static void potrf(int n, outcome *result) {
    cholesky_in_two_steps(n, result, &(outcome){0});
}

static void potrs(int n, outcome *result) {
    cholesky_in_two_steps(n, &(outcome){0}, result);
}

static void posv(int n, outcome *result) {
    linear_system s = system_of(n, n, DEFINITE);
    TIMED(result) P(posv)("L", &n, &chosen.nrhs, WHOLE(s.factors), WHOLE(s.x), &result->info);
    result->residual = solve_residual(s.a, ALL, s.x, s.b);
}

static void potri(int n, outcome *result) {
    linear_system s = system_of(n, n, DEFINITE);
    P(potrf)("L", &n, WHOLE(s.factors), &result->info);
    TIMED(result) P(potri)("L", &n, WHOLE(s.factors), &result->info);
    result->residual = inverse_residual(s.a, MIRRORED_LOWER, s.factors);
}

static void trtri(int n, outcome *result) {
    linear_system s = system_of(n, n, DEFINITE);
    TIMED(result) P(trtri)("L", "N", &n, WHOLE(s.factors), &result->info);
    result->residual = inverse_residual(s.a, LOWER, s.factors);
}

static void geqrf(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    TIMED(result) P(geqrf)(&n, &n, WHOLE(s.factors), w.rwork, w.work, &w.length, &result->info);
    vector v = probe(n);
    result->residual = discrepancy(adjoint_times(s.a, ALL, times(s.a, ALL, v)),
                                   adjoint_times(s.factors, UPPER, times(s.factors, UPPER, v)));
}

static void gels(int n, outcome *result) {
    int m = n + n / 2;
    linear_system s = system_of(m, n, GENERAL);
    workspace w = ample_workspace(m + chosen.nrhs);
    TIMED(result)
    P(gels)("N", &m, &n, &chosen.nrhs, WHOLE(s.factors), WHOLE(s.x), w.work, &w.length, &result->info);
    vector v = probe(chosen.nrhs);
    result->residual = discrepancy(adjoint_times(s.a, ALL, times(s.a, ALL, times(s.x, ALL, v))),
                                   adjoint_times(s.a, ALL, times(s.b, ALL, v)));
}

/* That A Z = B Z W and Z^H B Z = I for the first `count` columns, where a NULL B is the identity. */
static double eigen_residual(array a, const array *b, const void *values, array z, int count) {
    vector v = probe(count), zv = times(z, ALL, v), zwv = times(z, ALL, weighted(values, v));
    return discrepancy(times(a, ALL, zv), b ? times(*b, ALL, zwv) : zwv) +
           discrepancy(adjoint_times(z, ALL, b ? times(*b, ALL, zv) : zv), v);
}

/* The real routines have no RWORK, so the arguments that follow move up. */
#define WITH_WORKSPACE(name, w, before, ...)                                                                 \
    (is_complex() ? (name)(before, (w).work, &(w).length, (w).rwork, &(w).length, (w).iwork, &(w).length,    \
                           __VA_ARGS__)                                                                      \
                  : (name)(before, (w).work, &(w).length, (w).iwork, &(w).length, __VA_ARGS__))
#define LIST(...) __VA_ARGS__

static void syevd(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n);
    TIMED(result)
    WITH_WORKSPACE(EITHER(syevd, heevd), w, LIST("V", "L", &n, WHOLE(spent), values, WHOLE(z)),
                   &result->info);
    result->residual = eigen_residual(a, NULL, values, z, n);
}

/* The lowest tenth of the eigenpairs. */
static void select_eigenpairs(int n, const array *b, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    array factors = b ? copy_of(*b) : a;
    workspace w = ample_workspace(n);
    int one = 1, count = n / 10 + 1, found, vectors, procs = chosen.procs[0] * chosen.procs[1];
    void *values = row_numbers(n), *failed = row_numbers(n), *zero = scalar(0);
    void *clusters = row_numbers(procs), *gaps = row_numbers(procs);
#define SELECTION zero, zero, &one, &count, zero, &found, &vectors, values, scalar(-1), WHOLE(z)
    TIMED(result) {
        if (b)
            WITH_WORKSPACE(EITHER(sygvx, hegvx), w,
                           LIST(&one, "V", "I", "L", &n, WHOLE(spent), WHOLE(factors), SELECTION), failed,
                           clusters, gaps, &result->info);
        else
            WITH_WORKSPACE(EITHER(syevx, heevx), w, LIST("V", "I", "L", &n, WHOLE(spent), SELECTION), failed,
                           clusters, gaps, &result->info);
    }
    result->residual = eigen_residual(a, b, values, z, count);
}

static void syevx(int n, outcome *result) {
    select_eigenpairs(n, NULL, result);
}

static void sygvx(int n, outcome *result) {
    array b = random_array(n, n, DEFINITE, 2);
    select_eigenpairs(n, &b, result);
}

static void gesvd(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), spent = copy_of(a);
    array u = zero_array(n, n, chosen.block), vh = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n);
    TIMED(result)
    P(gesvd)
    ("V", "V", &n, &n, WHOLE(spent), values, WHOLE(u), WHOLE(vh), w.work, &w.length,
     is_complex() ? w.rwork : &result->info, &result->info);
    vector v = probe(n);
    result->residual = discrepancy(times(a, ALL, v), times(u, ALL, weighted(values, times(vh, ALL, v)))) +
                       discrepancy(adjoint_times(u, ALL, times(u, ALL, v)), v) +
                       discrepancy(adjoint_times(vh, ALL, times(vh, ALL, v)), v);
}

const trial trials[] = {{"gemm", gemm},     {"syrk", syrk},   {"trmm", trmm},   {"trsm", trsm},
                        {"gemr2d", gemr2d}, {"getrf", getrf}, {"getrs", getrs}, {"gesv", gesv},
                        {"getri", getri},   {"potrf", potrf}, {"potrs", potrs}, {"posv", posv},
                        {"potri", potri},   {"trtri", trtri}, {"geqrf", geqrf}, {"gels", gels},
                        {"syevd", syevd},   {"syevx", syevx}, {"sygvx", sygvx}, {"gesvd", gesvd},
                        {NULL, NULL}};
