#include "scalapack.h"

typedef void routine(const char *triangle, const int *n, MATRIX_PARAMETERS, int *info,
                     size_t triangle_length);
routine ALL_TYPES(potrf), ALL_TYPES(potri);

static void fill_definite(trial *t) {
    must(dla_matrix_fill_random(t->a, 1));
    must(dla_mirror_triangle(DLA_LOWER, DLA_CONJ_TRANS, t->a));
    must(dla_shift_diagonal(2 * (double)t->n, t->a));
}

static double flops(const trial *t) {
    return (double)t->n * (double)t->n * (double)t->n / 3;
}

static void prepare(trial *t) {
    t->a = trial_matrix(t, t->n, t->n, 0);
    fill_definite(t);
}

static const char *letter(const trial *t) {
    return t->row->variant == DLA_LOWER ? "L" : "U";
}

static void factor(trial *t) {
    must(dla_factor(t->a, DLA_CHOLESKY, &(dla_factor_options){.triangle = (dla_triangle)t->row->variant},
                    &t->factors));
}

static void factor_peer(trial *t) {
    FOR_TYPE(t, potrf)(letter(t), BY_REFERENCE(t->n), WHOLE(t->a), &(int){0}, 1);
}

static double check_factors(trial *t) {
    dla_triangle part = (dla_triangle)t->row->variant;
    dla_matrix *x = trial_matrix(t, t->n, 1, 2);
    must(dla_trsm(DLA_LEFT, part, part == DLA_LOWER ? DLA_NO_TRANS : DLA_CONJ_TRANS, DLA_NON_UNIT, 1, t->a,
                  x));
    must(dla_trsm(DLA_LEFT, part, part == DLA_LOWER ? DLA_CONJ_TRANS : DLA_NO_TRANS, DLA_NON_UNIT, 1, t->a,
                  x));
    fill_definite(t);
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
    FOR_TYPE(t, potri)(letter(t), BY_REFERENCE(t->n), WHOLE(t->a), &(int){0}, 1);
}

static double check_inverse(trial *t) {
    dla_matrix *b = trial_matrix(t, t->n, 1, 2);
    dla_matrix *x = trial_matrix(t, t->n, 1, 0);
    must(dla_hemm(DLA_LEFT, (dla_triangle)t->row->variant, 1, t->a, b, 0, x));
    fill_definite(t);
    return solve_residual(DLA_NO_TRANS, t->a, x, b);
}

#define FACTORING                                                                                            \
    .flops = flops, .prepare = prepare, .run = factor, .run_peer = factor_peer, .residual = check_factors

__attribute__((constructor)) static void add_rows(void) {
    static const row rows[] = {
        {"cholesky", "p?potrf", DLA_F64, .n = 4000, .any_type = true, .variant = DLA_LOWER, FACTORING},
        {"cholesky-upper", "p?potrf", DLA_F64, .n = 4000, .any_type = true, .variant = DLA_UPPER, FACTORING},
        {"cholesky-8000", "pdpotrf", DLA_F64, .n = 8000, .variant = DLA_LOWER, FACTORING},
        {"inverse-cholesky", "p?potri", DLA_F64, .n = 4000, .any_type = true, .variant = DLA_LOWER,
         .flops = inverse_flops, .prepare = prepare_factors, .run = invert, .run_peer = invert_peer,
         .residual = check_inverse},
    };
    register_rows(rows, sizeof rows / sizeof *rows);
}
