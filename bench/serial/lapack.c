/* Each operation beside the LAPACKE call that a program would make in its place, at two sizes. */
#include "bench.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdio.h>

typedef enum operation {
    LU,
    CHOLESKY,
    PIVOTED_CHOLESKY,
    LDL,
    QR,
    PIVOTED_QR,
    SOLVE,
    INVERSE_LU,
    INVERSE_CHOLESKY,
    FORM_Q,
    EIGH,
    EIGH_VALUES,
    EIGH_GENERALIZED,
    SVD,
    SVD_VALUES,
    GEMM,
    OPERATIONS
} operation;

static const struct {
    const char *name, *peer_name;
    dla_method method; /* of the factors that are made or used */
    bool is_definite;
} operations[] = {[LU] = {"lu", "LAPACKE_dgetrf", DLA_LU, false},
                  [CHOLESKY] = {"cholesky", "LAPACKE_dpotrf", DLA_CHOLESKY, true},
                  [PIVOTED_CHOLESKY] = {"cholesky-pivoted", "LAPACKE_dpstrf", DLA_CHOLESKY_PIVOTED, true},
                  [LDL] = {"ldl", "LAPACKE_dsytrf_rk", DLA_LDLT, false},
                  [QR] = {"qr", "LAPACKE_dgeqrf", DLA_QR, false},
                  [PIVOTED_QR] = {"qr-pivoted", "LAPACKE_dgeqp3", DLA_QR_PIVOTED, false},
                  [SOLVE] = {"solve", "LAPACKE_dgetrs", DLA_LU, false},
                  [INVERSE_LU] = {"inverse-lu", "LAPACKE_dgetri", DLA_LU, false},
                  [INVERSE_CHOLESKY] = {"inverse-cholesky", "LAPACKE_dpotri", DLA_CHOLESKY, true},
                  [FORM_Q] = {"form-q", "LAPACKE_dorgqr", DLA_QR, false},
                  [EIGH] = {"eigh", "LAPACKE_dsyevd", 0, false},
                  [EIGH_VALUES] = {"eigh-values", "LAPACKE_dsyevd", 0, false},
                  [EIGH_GENERALIZED] = {"eigh-generalized", "LAPACKE_dsygvd", 0, false},
                  [SVD] = {"svd", "LAPACKE_dgesdd", 0, false},
                  [SVD_VALUES] = {"svd-values", "LAPACKE_dgesdd", 0, false},
                  [GEMM] = {"gemm", "cblas_dgemm", 0, false}};

static operation operation_of(const trial *t) {
    return (operation)t->row->variant;
}

static dla_matrix *input(trial *t, uint64_t seed, bool is_definite) {
    operation op = operation_of(t);
    dla_matrix *a = trial_matrix(t, t->n, t->n, seed);
    if (is_definite || op == LDL || (op >= EIGH && op <= EIGH_GENERALIZED))
        must(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, a));
    must(dla_shift_diagonal(is_definite ? (double)t->n : 0, a));
    return a;
}

static dla_matrix *original(trial *t) {
    return input(t, 1, operations[operation_of(t)].is_definite);
}

/* As LAPACK, both sides work in place where they can. They start from the same factors. */
static void prepare(trial *t) {
    operation op = operation_of(t);
    t->a = original(t);
    t->b = input(t, 2, op == EIGH_GENERALIZED);
    t->c = trial_matrix(t, t->n, t->n, 0);
    t->pivots = trial_memory(t, t->n, sizeof(int));
    t->work = trial_memory(t, t->n, sizeof(double));
    if (op < SOLVE || op > FORM_Q)
        return;
    must(dla_factor(t->a, operations[op].method, NULL, &t->factors));
    must(dla_factors_unwrap(t->factors, DLA_AS_LAPACK, t->pivots, t->work));
}

static void run(trial *t) {
    operation op = operation_of(t);
    must(op < SOLVE                        ? dla_factor(t->a, operations[op].method, NULL, &t->factors)
         : op == SOLVE                     ? dla_solve(t->factors, DLA_NO_TRANS, t->b, t->b)
         : op == INVERSE_LU                ? dla_inverse(t->factors, t->a)
         : op == INVERSE_CHOLESKY          ? dla_inverse_triangle(t->factors, t->a)
         : op == FORM_Q                    ? dla_qr_form_q(t->factors, t->c)
         : op == EIGH || op == EIGH_VALUES ? dla_eigh(t->a, t->work, op == EIGH ? t->a : NULL, NULL, NULL)
         : op == EIGH_GENERALIZED
             ? dla_eigh_generalized(DLA_FORM_AX_LBX, t->a, t->b, t->work, t->a, NULL, NULL)
         : op == GEMM ? dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, t->a, t->b, 0, t->c)
                      : dla_svd(t->a, t->work, op == SVD ? t->b : NULL, op == SVD ? t->c : NULL));
}

static int call_lapack(trial *t, int ld) {
    enum { BY_COLUMNS = LAPACK_COL_MAJOR };
    operation op = operation_of(t);
    int n = (int)t->n, rank;
    double *a = local_data(t->a), *b = local_data(t->b), *c = local_data(t->c);
    switch (op) {
    case LU:
        return LAPACKE_dgetrf(BY_COLUMNS, n, n, a, ld, t->pivots);
    case CHOLESKY:
        return LAPACKE_dpotrf(BY_COLUMNS, 'L', n, a, ld);
    case PIVOTED_CHOLESKY:
        return LAPACKE_dpstrf(BY_COLUMNS, 'L', n, a, ld, t->pivots, &rank, -1);
    case LDL:
        return LAPACKE_dsytrf_rk(BY_COLUMNS, 'L', n, a, ld, t->work, t->pivots);
    case QR:
        return LAPACKE_dgeqrf(BY_COLUMNS, n, n, a, ld, t->work);
    case PIVOTED_QR:
        return LAPACKE_dgeqp3(BY_COLUMNS, n, n, a, ld, t->pivots, t->work);
    case SOLVE:
        return LAPACKE_dgetrs(BY_COLUMNS, 'N', n, n, a, ld, t->pivots, b, ld);
    case INVERSE_LU:
        return LAPACKE_dgetri(BY_COLUMNS, n, a, ld, t->pivots);
    case INVERSE_CHOLESKY:
        return LAPACKE_dpotri(BY_COLUMNS, 'L', n, a, ld);
    case FORM_Q:
        return LAPACKE_dorgqr(BY_COLUMNS, n, n, n, a, ld, t->work);
    case EIGH:
    case EIGH_VALUES:
        return LAPACKE_dsyevd(BY_COLUMNS, op == EIGH ? 'V' : 'N', 'L', n, a, ld, t->work);
    case EIGH_GENERALIZED:
        return LAPACKE_dsygvd(BY_COLUMNS, 1, 'V', 'L', n, a, ld, b, ld, t->work);
    case GEMM:
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, ld, b, ld, 0, c, ld);
        return 0;
    default:
        return LAPACKE_dgesdd(BY_COLUMNS, op == SVD ? 'S' : 'N', n, n, a, ld, t->work, b, ld, c, ld);
    }
}

/* A failure shows in the residual. */
static void run_peer(trial *t) {
    dla_local local = {0};
    must(dla_matrix_local(t->a, &local));
    if (call_lapack(t, (int)local.ld) != 0)
        must(dla_matrix_fill_constant(t->a, NAN));
}

static dla_matrix *times(trial *t, dla_op op, const dla_matrix *a, const dla_matrix *x) {
    dla_matrix *y = trial_matrix(t, t->n, 1, 0);
    must(dla_gemm(op, DLA_NO_TRANS, 1, a, x, 0, y));
    return y;
}

static dla_matrix *times_values(trial *t, const dla_matrix *x) {
    dla_matrix *y = trial_matrix(t, t->n, 1, 0);
    must(dla_matrix_scatter(y, 0, t->work, t->n));
    must(dla_multiply_entries(x, y));
    return y;
}

/* The squares of the values add up to those of the entries. */
static double check_values(trial *t) {
    double expected = 0;
    must(dla_norm(DLA_NORM_FROBENIUS, original(t), &expected));
    return fabs(cblas_dnrm2((int)t->n, t->work, 1) / expected - 1) / (double)t->n / epsilon_of(DLA_F64);
}

/* Each identity is tried on a random vector x. */
static double check(trial *t) {
    operation op = operation_of(t);
    if (op == EIGH_VALUES || op == SVD_VALUES)
        return check_values(t);
    dla_matrix *a = original(t), *x = trial_matrix(t, t->n, 1, 3);
    if (op < SOLVE && t->is_peer)
        must(dla_factors_wrap(t->a, operations[op].method, NULL, DLA_AS_LAPACK, t->pivots, t->work, -1,
                              &t->factors));
    if (op < SOLVE) {
        must(dla_solve(t->factors, DLA_NO_TRANS, x, x));
        return solve_residual(DLA_NO_TRANS, a, x, trial_matrix(t, t->n, 1, 3));
    }
    if (op == INVERSE_CHOLESKY)
        must(dla_mirror_triangle(DLA_LOWER, DLA_TRANS, t->a));
    const dla_matrix *result = op == SOLVE || op == GEMM                    ? t->b
                               : op == SVD || (op == FORM_Q && !t->is_peer) ? t->c
                                                                            : t->a;
    dla_matrix *y = times(t, op == SVD ? DLA_TRANS : DLA_NO_TRANS, result, x);
    switch (op) {
    case SOLVE:
        return solve_residual(DLA_NO_TRANS, a, y, times(t, DLA_NO_TRANS, input(t, 2, false), x));
    case FORM_Q:
        return solve_residual(DLA_TRANS, result, y, x);
    case EIGH:
        return solve_residual(DLA_NO_TRANS, a, y, times(t, DLA_NO_TRANS, t->a, times_values(t, x)));
    case EIGH_GENERALIZED:
        return solve_residual(
            DLA_NO_TRANS, a, y,
            times(t, DLA_NO_TRANS, input(t, 2, true), times(t, DLA_NO_TRANS, t->a, times_values(t, x))));
    case SVD:
        return solve_residual(DLA_NO_TRANS, a, y, times(t, DLA_NO_TRANS, t->b, times_values(t, x)));
    case GEMM:
        return solve_residual(DLA_NO_TRANS, a, y, times(t, DLA_NO_TRANS, t->c, x));
    default:
        return solve_residual(DLA_NO_TRANS, a, y, x);
    }
}

__attribute__((constructor)) static void add_rows(void) {
    static row rows[2 * OPERATIONS];
    static char names[2 * OPERATIONS][40];
    for (int i = 0; i < 2 * OPERATIONS; i++) {
        int op = i % OPERATIONS, n = i < OPERATIONS ? 2000 : 100;
        snprintf(names[i], sizeof names[i], "%s-%d", operations[op].name, n);
        rows[i] = (row){names[i],
                        operations[op].peer_name,
                        DLA_F64,
                        .n = n,
                        .variant = op,
                        .peer_has_no_layout = true,
                        .prepare = prepare,
                        .run = run,
                        .run_peer = run_peer,
                        .residual = check};
    }
    register_rows(rows, sizeof rows / sizeof *rows);
}
