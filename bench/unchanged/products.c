#include "calling.h"

routine FOUR(gemm), REAL(symm), COMPLEX(hemm), REAL(syrk), COMPLEX(herk), REAL(syr2k), COMPLEX(her2k),
    FOUR(trmm), FOUR(trsm), FOUR(geadd), REAL(tran), COMPLEX(tranc), FOUR(gemr2d);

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

static void symm(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), b = random_array(n, n, GENERAL, 2);
    array c = zero_array(n, n, chosen.block);
    TIMED(result) EITHER(symm, hemm)("L", "L", &n, &n, scalar(1), WHOLE(a), WHOLE(b), scalar(0), WHOLE(c));
    result->residual = solve_residual(a, ALL, b, c);
}

static void syr2k(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), b = copy_of(a), c = zero_array(n, n, chosen.block);
    TIMED(result)
    EITHER(syr2k, her2k)("L", "N", &n, &n, scalar(0.5), WHOLE(a), WHOLE(b), scalar(0), WHOLE(c));
    vector v = probe(n);
    result->residual = discrepancy(times(c, MIRRORED_LOWER, v), times(a, ALL, adjoint_times(a, ALL, v)));
}

static void tran(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), c = zero_array(n, n, chosen.block);
    TIMED(result) EITHER(tran, tranc)(&n, &n, scalar(1), WHOLE(a), scalar(0), WHOLE(c));
    result->residual = discrepancy(adjoint_times(a, ALL, probe(n)), times(c, ALL, probe(n)));
}

/* Between two block sizes. */
static void geadd(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), c = zero_array(n, n, chosen.block * 3 / 4 + 1);
    TIMED(result) P(geadd)("N", &n, &n, scalar(1), WHOLE(a), scalar(0.5), WHOLE(c));
    result->residual = discrepancy(times(a, ALL, probe(n)), times(c, ALL, probe(n)));
}

const trial products[] = {{"gemm", gemm},     {"symm", symm}, {"syrk", syrk}, {"syr2k", syr2k},
                          {"trmm", trmm},     {"trsm", trsm}, {"tran", tran}, {"geadd", geadd},
                          {"gemr2d", gemr2d}, {NULL, NULL}};
