#include "calling.h"

routine FOUR(getrf), FOUR(getrs), FOUR(gesv), FOUR(getri), FOUR(potrf), FOUR(potrs), FOUR(posv), FOUR(potri),
    FOUR(trtri), FOUR(trtrs), FOUR(geqrf), FOUR(geqpf), FOUR(gelqf), REAL(ormqr), COMPLEX(unmqr), REAL(orgqr),
    COMPLEX(ungqr), FOUR(gels);

static double inverse_residual(array a, part used, array inverse) {
    vector v = probe(a.size[0]);
    return discrepancy(times(a, used, times(inverse, used, v)), v);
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

static void trtrs(int n, outcome *result) {
    array a = random_array(n, n, DEFINITE, 1), b = random_array(n, n, GENERAL, 2), x = copy_of(b);
    TIMED(result) P(trtrs)("L", "N", "N", &n, &n, WHOLE(a), WHOLE(x), &result->info);
    result->residual = solve_residual(a, LOWER, x, b);
}

static array formed_q(array factors, const void *tau, outcome *result) {
    int n = factors.size[0];
    array q = copy_of(factors);
    workspace w = ample_workspace(n);
    TIMED(result) EITHER(orgqr, ungqr)(&n, &n, &n, WHOLE(q), tau, w.work, &w.length, &result->info);
    return q;
}

static void geqpf(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    routine *factor = P(geqpf);
    void *tau = row_numbers(n);
    TIMED(result)
    factor(&n, &n, WHOLE(s.factors), s.pivots, tau, w.work, &w.length, is_complex() ? w.rwork : &result->info,
           &w.length, &result->info);
    vector v = probe(n);
    result->residual =
        discrepancy(times(s.a, ALL, unpermuted(s.a, s.pivots, v)),
                    times(formed_q(s.factors, tau, &(outcome){0}), ALL, times(s.factors, UPPER, v)));
}

static void gelqf(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    TIMED(result) P(gelqf)(&n, &n, WHOLE(s.factors), w.rwork, w.work, &w.length, &result->info);
    vector v = probe(n);
    result->residual = discrepancy(times(s.a, ALL, adjoint_times(s.a, ALL, v)),
                                   times(s.factors, LOWER, adjoint_times(s.factors, LOWER, v)));
}

static void orgqr(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    P(geqrf)(&n, &n, WHOLE(s.factors), w.rwork, w.work, &w.length, &result->info);
    array q = formed_q(s.factors, w.rwork, result);
    result->residual =
        discrepancy(times(s.a, ALL, probe(n)), times(q, ALL, times(s.factors, UPPER, probe(n))));
}

static void ormqr(int n, outcome *result) {
    linear_system s = system_of(n, n, GENERAL);
    workspace w = ample_workspace(n);
    P(geqrf)(&n, &n, WHOLE(s.factors), w.rwork, w.work, &w.length, &result->info);
    TIMED(result)
    EITHER(ormqr, unmqr)
    ("L", is_complex() ? "C" : "T", &n, &n, &n, WHOLE(s.factors), w.rwork, WHOLE(s.a), w.work, &w.length,
     &result->info);
    result->residual = discrepancy(times(s.a, ALL, probe(n)), times(s.factors, UPPER, probe(n)));
}

const trial systems[] = {{"getrf", getrf}, {"getrs", getrs}, {"gesv", gesv},   {"getri", getri},
                         {"potrf", potrf}, {"potrs", potrs}, {"posv", posv},   {"potri", potri},
                         {"trtri", trtri}, {"trtrs", trtrs}, {"geqrf", geqrf}, {"geqpf", geqpf},
                         {"gelqf", gelqf}, {"ormqr", ormqr}, {"orgqr", orgqr}, {"gels", gels},
                         {NULL, NULL}};
