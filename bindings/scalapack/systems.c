/* LU, Cholesky, and the solves and inverses that follow from them. dla refuses to factor NaN and to use
 * singular factors, so ScaLAPACK gets those. */
#include "scan.h"
#include "workspace.h"

#include <math.h>
#include <sys/param.h>

/* A solve reads the factors, which costs as much as this many right-hand sides. */
enum { READING_FACTORS = 32 };

static work cubic(work_kind kind, int n) {
    return (work){kind, {n, n, n}};
}

static work solving(const solve_arguments *x) {
    return (work){SOLVE, {*x->n, *x->n, (int64_t)*x->nrhs + READING_FACTORS}};
}

/* IPIV goes with the rows of the whole array, and counts within it. */
typedef struct held_pivots {
    int *first;
    int count, offset;
} held_pivots;

static held_pivots pivots_of(const operand *a, int *pivots) {
    axis rows = a->axes[ROWS];
    int skipped = held_before(rows, rows.start);
    int end = rows.start + MIN(rows.count, a->axes[COLS].count);
    return (held_pivots){pivots + skipped, held_before(rows, end) - skipped, rows.start};
}

/* These two return whether they have written to A. Factors that have overflowed come without their pivots, so
 * they must not give a finite solution. */
static bool factor_lu(const operand *a, int *pivots, dla_factors **factors, int *info) {
    if (!has_room_to_grow(a))
        return false;
    dla_status status = dla_factor(a->matrix, DLA_LU, NULL, factors);
    if (status != DLA_ERR_SINGULAR && !has_computed(status))
        return false;
    *info = status == DLA_ERR_SINGULAR ? failed_order() : 0;
    held_pivots held = pivots_of(a, pivots);
    if (*factors)
        has_succeeded(dla_factors_unwrap(*factors, DLA_AS_SCALAPACK, held.first, NULL));
    else
        dla_shift_diagonal(NAN, a->matrix);
    for (int i = 0; i < held.count; i++)
        held.first[i] =
            held.offset + (*factors ? held.first[i] : (int)dla_matrix_global_row(a->matrix, i) + 1);
    return true;
}

static bool factor_cholesky(const operand *a, const char *uplo, dla_factors **factors, int *info) {
    dla_factor_options options = {.triangle = triangle_named(uplo)};
    dla_status status = dla_factor(a->matrix, DLA_CHOLESKY, &options, factors);
    *info = status == DLA_ERR_NOT_DEFINITE ? failed_order() : 0;
    return *info != 0 || has_computed(status);
}

/* These two return NULL for factors that dla will not use. */
static dla_factors *wrap(dla_matrix *a, dla_method method, dla_triangle part, const int *pivots) {
    dla_factor_options options = {.triangle = part};
    dla_factors *factors;
    if (has_succeeded(dla_factors_wrap(a, method, &options, DLA_AS_SCALAPACK, pivots, NULL, -1, &factors)))
        return factors;
    dla_factors_destroy(factors);
    return NULL;
}

static dla_factors *wrap_lu(request *r, int *pivots) {
    held_pivots held = pivots_of(&r->operands[0], pivots);
    int *within = borrow_memory(r, held.count, sizeof *within);
    for (int i = 0; within && i < held.count; i++)
        within[i] = MAX(0, held.first[i]) - held.offset;
    return within ? wrap(r->operands[0].matrix, DLA_LU, DLA_LOWER, within) : NULL;
}

/* Destroys the factors, which may be NULL. */
static bool solve(const request *r, dla_factors *factors, dla_op op) {
    dla_matrix *b = r->operands[1].matrix;
    bool solved = factors && has_computed(dla_solve(factors, op, b, b));
    dla_factors_destroy(factors);
    return solved;
}

/* A has been overwritten, so the solve alone can still be passed on. */
static void finish_driver(const request *r, dla_factors *factors, const char *solver, solve_arguments x) {
    if (*x.info != 0)
        dla_factors_destroy(factors);
    else if (!solve(r, factors, DLA_NO_TRANS))
        call_scalapack(r->type, solver, &x, sizeof x);
}

/* p?getrf returns at once for an array of one row, even if that starts with a zero. */
static const operand *declare_for_lu(request *r, submatrix given, int rows, int cols) {
    const operand *a = declare(r, given, rows, cols);
    r->objection = r->objection || a->axes[ROWS].length == 1;
    return a;
}

bool serve_getrf(request *r, void *arguments) {
    getrf_arguments *x = arguments;
    const operand *a = declare_for_lu(r, x->a, *x->m, *x->n);
    dla_factors *factors = NULL;
    bool served = accept_after_empty_call(r, (work){LU, {*x->m, *x->n, MIN(*x->m, *x->n)}}, &x->m, x->info) &&
                  factor_lu(a, x->pivots, &factors, x->info);
    dla_factors_destroy(factors);
    return served;
}

static bool accept_system(request *r, solve_arguments *x, work w) {
    declare_for_lu(r, x->a, *x->n, *x->n);
    declare(r, x->b, *x->n, *x->nrhs);
    return accept_after_empty_call(r, w, &x->n, x->info);
}

bool serve_getrs(request *r, void *arguments) {
    solve_arguments *x = arguments;
    return accept_system(r, x, solving(x)) && solve(r, wrap_lu(r, x->pivots), op_named(x->option));
}

/* A driver's work counts the right-hand sides, which cost 3 or 6 times what a column of A does. */
static work driving(work_kind kind, const solve_arguments *x) {
    return (work){kind, {*x->n, *x->n, *x->n + (kind == LU ? 3LL : 6LL) * *x->nrhs}};
}

bool serve_gesv(request *r, void *arguments) {
    solve_arguments *x = arguments;
    dla_factors *factors;
    if (!accept_system(r, x, driving(LU, x)) || !factor_lu(&r->operands[0], x->pivots, &factors, x->info))
        return false;
    solve_arguments rest = *x;
    rest.option = "N";
    finish_driver(r, factors, "getrs", rest);
    return true;
}

bool serve_getri(request *r, void *arguments) {
    getri_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->n, *x->n);
    workspace room = plain_workspace(r, &x->work, panel_entries(a, a), x->info);
    room.demands[1] = (work_demand){&x->iwork, DLA_I32, AS_QUERIED};
    if (!accept_after_query(r, cubic(INVERSE, *x->n), room))
        return false;
    dla_factors *factors = wrap_lu(r, x->pivots);
    bool served = factors && is_finite(a) && has_computed(dla_inverse(factors, a->matrix));
    dla_factors_destroy(factors);
    return served;
}

bool serve_potrs(request *r, void *arguments) {
    solve_arguments *x = arguments;
    return accept_system(r, x, solving(x)) &&
           solve(r, wrap(r->operands[0].matrix, DLA_CHOLESKY, triangle_named(x->option), NULL), DLA_NO_TRANS);
}

bool serve_posv(request *r, void *arguments) {
    solve_arguments *x = arguments;
    dla_factors *factors;
    if (!accept_system(r, x, driving(CHOLESKY, x)) ||
        !factor_cholesky(&r->operands[0], x->option, &factors, x->info))
        return false;
    finish_driver(r, factors, "potrs", *x);
    return true;
}

static const operand *accept_triangle(request *r, triangle_arguments *x, work_kind kind) {
    const operand *a = declare(r, x->a, *x->n, *x->n);
    /* p?potri finds these illegal only after its quick return. */
    r->objection = r->objection || !is_one_of(x->uplo, "UL") || !operand_starts_a_block(a) ||
                   a->axes[ROWS].block != a->axes[COLS].block;
    return accept_after_empty_call(r, cubic(kind, *x->n), &x->n, x->info) ? a : NULL;
}

bool serve_potrf(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x, CHOLESKY);
    dla_factors *factors = NULL;
    bool served = a && factor_cholesky(a, x->uplo, &factors, x->info);
    dla_factors_destroy(factors);
    return served;
}

bool serve_potri(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x, INVERSE);
    dla_factors *factors = a ? wrap(a->matrix, DLA_CHOLESKY, triangle_named(x->uplo), NULL) : NULL;
    bool served = factors && is_finite_triangle(a, triangle_named(x->uplo), DLA_NON_UNIT) &&
                  has_computed(dla_inverse_triangle(factors, a->matrix));
    dla_factors_destroy(factors);
    return served;
}

bool serve_trtri(request *r, void *arguments) {
    triangle_arguments *x = arguments;
    const operand *a = accept_triangle(r, x, INVERSE);
    return a && has_computed(dla_trtri(triangle_named(x->uplo), diagonal_named(x->diagonal), a->matrix));
}

bool serve_trtrs(request *r, void *arguments) {
    trtrs_arguments *x = arguments;
    const operand *a = declare(r, x->a, *x->n, *x->n), *b = declare(r, x->b, *x->n, *x->nrhs);
    return accept_after_empty_call(r, triangular_solve(*x->n, *x->nrhs, *x->n, r->place.procs[COLS]), &x->n,
                                   x->info) &&
           has_computed(dla_trsm(DLA_LEFT, triangle_named(x->uplo), op_named(x->op),
                                 diagonal_named(x->diagonal), 1, a->matrix, b->matrix));
}
