#include "scalapack.h"

typedef void routine(const char *triangle, const int *n, MATRIX_PARAMETERS, int *info,
                     size_t triangle_length);
routine pdpotrf_, pdpotri_;

/* A symmetric matrix without structure, made definite by its diagonal. */
static int fill_definite(void *context, int64_t top, int64_t col, int64_t rows, int64_t cols, void *block,
                         int64_t ld) {
    const trial *t = context;
    for (int64_t j = col; j < col + cols; j++)
        for (int64_t i = top; i < top + rows; i++)
            ((double *)block)[i - top + (j - col) * ld] =
                i == j ? (double)t->n : (double)((i + 1) * (j + 1) * 40503 % 65537) / 32768 - 1;
    return 0;
}

static dla_matrix *definite_matrix(trial *t) {
    dla_matrix *a = trial_matrix(t, t->n, t->n, 0);
    must(dla_matrix_fill(a, fill_definite, t));
    return a;
}

static double flops(const trial *t) {
    return (double)t->n * (double)t->n * (double)t->n / 3;
}

static void prepare(trial *t) {
    t->a = definite_matrix(t);
}

static const char *letter(const trial *t) {
    return t->row->variant == DLA_LOWER ? "L" : "U";
}

static void factor(trial *t) {
    must(dla_factor(t->a, DLA_CHOLESKY, &(dla_factor_options){.triangle = (dla_triangle)t->row->variant},
                    &t->factors));
}

static void factor_peer(trial *t) {
    pdpotrf_(letter(t), BY_REFERENCE(t->n), WHOLE(t->a), &(int){0}, 1);
}

static double check_factors(trial *t) {
    dla_triangle part = (dla_triangle)t->row->variant;
    dla_matrix *x = trial_matrix(t, t->n, 1, 2);
    must(dla_trsm(DLA_LEFT, part, part == DLA_LOWER ? DLA_NO_TRANS : DLA_TRANS, DLA_NON_UNIT, 1, t->a, x));
    must(dla_trsm(DLA_LEFT, part, part == DLA_LOWER ? DLA_TRANS : DLA_NO_TRANS, DLA_NON_UNIT, 1, t->a, x));
    must(dla_matrix_fill(t->a, fill_definite, t));
    return solve_residual(DLA_NO_TRANS, t->a, x, trial_matrix(t, t->n, 1, 2));
}

static double inverse_flops(const trial *t) {
    return 2 * flops(t);
}

static void prepare_factors(trial *t) {
    prepare(t);
    factor(t);
}

static void invert(trial *t) {
    must(dla_inverse_triangle(t->factors, t->a));
}

static void invert_peer(trial *t) {
    pdpotri_(letter(t), BY_REFERENCE(t->n), WHOLE(t->a), &(int){0}, 1);
}

static double check_inverse(trial *t) {
    dla_matrix *b = trial_matrix(t, t->n, 1, 2);
    dla_matrix *x = trial_matrix(t, t->n, 1, 0);
    must(dla_symm(DLA_LEFT, (dla_triangle)t->row->variant, 1, t->a, b, 0, x));
    must(dla_matrix_fill(t->a, fill_definite, t));
    return solve_residual(DLA_NO_TRANS, t->a, x, b);
}

#define FACTORING                                                                                            \
    .flops = flops, .prepare = prepare, .run = factor, .run_peer = factor_peer, .residual = check_factors

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"cholesky", "pdpotrf", DLA_F64, .n = 4000, .variant = DLA_LOWER, FACTORING},
        {"cholesky-upper", "pdpotrf", DLA_F64, .n = 4000, .variant = DLA_UPPER, FACTORING},
        {"cholesky-8000", "pdpotrf", DLA_F64, .n = 8000, .variant = DLA_LOWER, FACTORING},
        {"inverse-cholesky", "pdpotri", DLA_F64, .n = 4000, .variant = DLA_LOWER, .flops = inverse_flops,
         .prepare = prepare_factors, .run = invert, .run_peer = invert_peer, .residual = check_inverse},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
