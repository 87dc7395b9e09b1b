/* Block conjugate gradients whose directions P are kept orthonormal (Dubrulle, ETNA 12, 2001).
 * With Q = A P and G = P^H Q:
 *
 *     D += P G^-1 P^H R,   R -= Q G^-1 P^H R,   P = orth(Z - P G^-1 Q^H Z) for Z = M^-1 R.
 *
 * That stalls once directions nearly depend on each other, or G is nearly singular, as it can be where A is
 * merely badly scaled. Then it starts afresh if it has gained, and otherwise each column goes on by itself.
 */
#include "dist/move/messages.h"
#include "ops/krylov/krylov.h"
#include "ops/shared/weights.h"

/* The basis has P and Z, and the directions Q. G's factor follows the small matrix's first square. */
void dlai_cg_plan(krylov *k) {
    k->dimension = k->width;
    dlai_krylov_plan(k, 2 * k->width, k->width);
}

/* U^H V, on rank 0. */
static void inner_products(const krylov *k, block u, block v, block result) {
    dlai_block_fill(result, 0);
    dlai_block_gemm(1, block_adjoint(u), v, 1, result);
    sum_to(k->c->comm, 0, result);
}

/* G^-1 U^H V, on every rank. */
static block coordinates(const krylov *k, block g, block u, block v) {
    block result = block_reshape(k->small, u.cols, v.cols);
    inner_products(k, u, v, result);
    if (k->c->comm.rank == 0) {
        dlai_block_trsm(LOWER, g, result);
        dlai_block_trsm(UPPER, block_adjoint(g), result);
    }
    replicate(k->c->comm, 0, result);
    return result;
}

enum { LEAST_GAIN = 10 };

typedef enum outcome { SOUND, BROKEN_DOWN, SPOILT } outcome;

/* What must be left of a direction beside the others, in either norm. */
static double least_share(dla_type type) {
    return 4 * sqrt(unit_roundoff(type));
}

static bool has_lost_pivot(block g, double *diagonal) {
    for (int64_t j = 0; j < g.cols; j++)
        diagonal[j] = creal(dlai_block_get(g, j, j));
    bool lost = dlai_block_potrf(g) >= 0;
    for (int64_t j = 0; j < g.cols && !lost; j++)
        lost = creal(dlai_block_get(g, j, j)) < least_share(g.type) * sqrt(diagonal[j]);
    return lost;
}

static outcome factor_curvature(const krylov *k, block p, block q, block g) {
    inner_products(k, p, q, g);
    outcome found = SOUND;
    if (k->c->comm.rank == 0)
        found = !isfinite(dlai_block_largest_part(g)) ? SPOILT
                : has_lost_pivot(g, k->norms)         ? BROKEN_DOWN
                                                      : SOUND;
    replicate(k->c->comm, 0, RECORD(found));
    return found;
}

static block preconditioned(const krylov *k, block r) {
    block z = block_cols(k->basis, k->width, k->width + r.cols);
    if (k->precondition)
        k->precondition(k->context, r, z);
    else
        block_copy(r, z);
    return z;
}

/* Returns how many directions there are now, or -1. */
static int64_t next_directions(krylov *k, block r, block g) {
    block z = preconditioned(k, r), p = block_cols(k->basis, 0, g.cols);
    if (g.cols > 0)
        dlai_block_gemm(-1, p, coordinates(k, g, block_cols(k->directions, 0, g.cols), z), 1, z);
    block_copy(z, block_cols(k->basis, 0, z.cols));
    return dlai_extend_basis(k, k->basis, 0, z.cols, least_share(k->type));
}

static bool goes_on(const krylov *k, const double *reductions, int64_t count) {
    return !dlai_krylov_has_reduced(k, reductions, count) && krylov_goes_on(k);
}

/* Without rounding errors it would end within n / columns steps. */
static outcome iterate_together(krylov *k, block r, const double *reductions, block d) {
    int64_t limit = k->iterations +
                    min64(5 * ceil_div(k->order, r.cols), ceil_div(k->most_iterations - k->iterations, 2));
    block room = block_rows(block_flat(k->small), k->width * k->width, 2 * k->width * k->width);
    for (block g = block_reshape(room, 0, 0); goes_on(k, reductions, r.cols);) {
        int64_t count = next_directions(k, r, g);
        if (count <= 0)
            return count < 0 ? SPOILT : BROKEN_DOWN;
        block p = block_cols(k->basis, 0, count), q = block_cols(k->directions, 0, count);
        g = block_reshape(room, count, count);
        k->iterations++;
        k->multiply(k->context, p, q);
        outcome found = k->c->agreed ? SPOILT : factor_curvature(k, p, q, g);
        if (found != SOUND)
            return found;
        block lengths = coordinates(k, g, p, r);
        dlai_block_gemm(1, p, lengths, 1, d);
        dlai_block_gemm(-1, q, lengths, 1, r);
        dlai_krylov_norms(k, r, k->left);
        if (count < r.cols || k->iterations == limit)
            return BROKEN_DOWN;
    }
    return SOUND;
}

/* The real part of u^H v for each column, on every rank. */
static void dots(const krylov *k, block u, block v, double *results) {
    for (int64_t j = 0; j < u.cols; j++)
        results[j] = creal(dlai_block_dot(block_conjugate(column_at(u, j)), column_at(v, j)));
    sum_across(k->c->comm, block_of_doubles(results, u.cols));
}

/* Hestenes and Stiefel's recurrence, which does not mind how z is scaled. With a preconditioner, whose solves
 * may be inexact, beta is Polak and Ribiere's. The columns share only their products. */
static outcome iterate_apart(krylov *k, block r, const double *reductions, block d) {
    block p = block_cols(k->basis, 0, r.cols), q = block_cols(k->directions, 0, r.cols);
    double *rho = (double *)k->coefficients, *old_rho = rho + r.cols, *curvature = old_rho + r.cols,
           *spare = curvature + r.cols;
    for (bool first = true; goes_on(k, reductions, r.cols); first = false) {
        block z = preconditioned(k, r);
        dlai_krylov_norms(k, z, spare);
        if (isinf(dlai_largest_of(spare, r.cols)))
            return SPOILT;
        for (int64_t j = 0; j < r.cols; j++)
            if (spare[j] > 0)
                dlai_block_divide(column_at(z, j), power_of_two(ilogb(spare[j])));
        dots(k, r, z, rho);
        if (k->precondition && !first)
            dots(k, q, z, spare);
        for (int64_t j = 0; j < r.cols; j++) {
            bool open = !(k->left[j] <= reductions[j]);
            double beta = first || !open    ? 0
                          : k->precondition ? -spare[j] / curvature[j]
                                            : rho[j] / old_rho[j];
            dlai_block_add(open, column_at(z, j), beta, column_at(p, j));
        }
        k->iterations++;
        k->multiply(k->context, p, q);
        if (k->c->agreed)
            return SPOILT;
        dots(k, p, q, curvature);
        for (int64_t j = 0; j < r.cols; j++) {
            if (k->left[j] <= reductions[j])
                continue;
            if (!(curvature[j] > 0 && isfinite(curvature[j])))
                return isfinite(curvature[j]) ? BROKEN_DOWN : SPOILT;
            dlai_block_add(rho[j] / curvature[j], column_at(p, j), 1, column_at(d, j));
            dlai_block_add(-rho[j] / curvature[j], column_at(q, j), 1, column_at(r, j));
            old_rho[j] = rho[j];
        }
        dlai_krylov_norms(k, r, k->left);
    }
    return SOUND;
}

bool dlai_cg_cycle(krylov *k, block r, const double *reductions, block d) {
    dlai_block_fill(d, 0);
    outcome found = dlai_krylov_start(k, r, reductions) ? BROKEN_DOWN : SPOILT;
    for (double before = INFINITY, now;
         r.cols > 1 && found == BROKEN_DOWN && (now = dlai_largest_of(k->left, r.cols)) < before / LEAST_GAIN;
         before = now)
        found = iterate_together(k, r, reductions, d);
    if (found == BROKEN_DOWN)
        found = iterate_apart(k, r, reductions, d);
    if (found == BROKEN_DOWN) {
        dlai_fail(&k->c->failure, DLA_ERR_NOT_DEFINITE,
                  "the matrix is not positive definite, to working precision");
        dlai_call_agree(k->c);
    }
    if (found == SOUND)
        dlai_krylov_finish(k, d);
    else
        dlai_block_fill(d, NAN);
    return found == SOUND && dlai_krylov_has_reduced(k, reductions, r.cols);
}
