/* Block conjugate gradients whose directions P are kept orthonormal, so that dependent or converged columns
 * cause no breakdown (Ji and Li, BIT 57, 2017). With Q = A P and G = P^H Q:
 *
 *     D += P G^-1 P^H R,   R -= Q G^-1 P^H R,   P = orth(Z - P G^-1 Q^H Z) for Z = M^-1 R.
 */
#include "dist/move/messages.h"
#include "ops/krylov/krylov.h"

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

static bool factor_curvature(const krylov *k, block p, block q, block g) {
    inner_products(k, p, q, g);
    bool finite = true;
    if (k->c->comm.rank == 0 && (finite = isfinite(dlai_block_largest_part(g))) && dlai_block_potrf(g) >= 0)
        dlai_fail(&k->c->failure, DLA_ERR_NOT_DEFINITE,
                  "the matrix is not positive definite, to working precision");
    replicate(k->c->comm, 0, RECORD(finite));
    return dlai_call_agree(k->c) && finite;
}

/* Returns how many directions there are now, or -1. */
static int64_t next_directions(krylov *k, block r, block g) {
    block z = block_cols(k->basis, k->width, k->width + r.cols), p = block_cols(k->basis, 0, g.cols);
    if (k->precondition)
        k->precondition(k->context, r, z);
    else
        block_copy(r, z);
    if (g.cols > 0)
        dlai_block_gemm(-1, p, coordinates(k, g, block_cols(k->directions, 0, g.cols), z), 1, z);
    block_copy(z, block_cols(k->basis, 0, z.cols));
    return dlai_extend_basis(k, k->basis, 0, z.cols, sqrt(unit_roundoff(k->type)));
}

bool dlai_cg_cycle(krylov *k, block r, const double *reductions, block d) {
    bool sound = dlai_krylov_start(k, r, reductions);
    block room = block_rows(block_flat(k->small), k->width * k->width, 2 * k->width * k->width);
    block g = block_reshape(room, 0, 0);
    dlai_block_fill(d, 0);
    while (sound && !dlai_krylov_has_reduced(k, reductions, r.cols) && krylov_goes_on(k)) {
        int64_t count = next_directions(k, r, g);
        sound = count >= 0;
        if (count <= 0)
            break;
        block p = block_cols(k->basis, 0, count), q = block_cols(k->directions, 0, count);
        g = block_reshape(room, count, count);
        k->iterations++;
        k->multiply(k->context, p, q);
        sound = !k->c->agreed && factor_curvature(k, p, q, g);
        if (!sound)
            break;
        block lengths = coordinates(k, g, p, r);
        dlai_block_gemm(1, p, lengths, 1, d);
        dlai_block_gemm(-1, q, lengths, 1, r);
        dlai_krylov_norms(k, r, k->left);
    }
    if (sound)
        dlai_krylov_finish(k, d);
    else
        dlai_block_fill(d, NAN);
    return sound && dlai_krylov_has_reduced(k, reductions, r.cols);
}
