/* Flexible block GMRES (Saad, SIAM J. Sci. Comput. 14, 1993), which keeps Z = M^-1 V and so works with a
 * preconditioner of any accuracy: A Z = V H, R = V G, and D = Z Y for the Y that minimizes |G - H Y|. A block
 * gets narrower when its columns come to depend on each other. */
#include "dist/move/messages.h"
#include "ops/krylov/krylov.h"

/* Takes rows (x, y) to (c x + s y, c y - conj(s) x). */
typedef struct givens {
    double c;
    dla_scalar s;
    int64_t x, y;
} givens;

/* On rank 0: H and G, as the rotations so far leave them. Columns are `height` apart. */
typedef struct hessenberg {
    int64_t height, rotated;
    dla_scalar *h, *g;
    givens *rotations;
} hessenberg;

void dlai_gmres_plan(krylov *k) {
    call *c = k->c;
    int64_t height = k->dimension + k->width, mine = c->comm.rank == 0;
    dlai_krylov_plan(k, height, k->precondition ? k->dimension : 0);
    hessenberg made = {height, .h = dlai_call_scratch(c, mine * height * k->dimension, sizeof(dla_scalar))};
    made.g = dlai_call_scratch(c, mine * height * k->width, sizeof(dla_scalar));
    made.rotations = dlai_call_scratch(c, mine * 2 * k->width * k->dimension, sizeof(givens));
    k->hessenberg = dlai_call_scratch(c, 1, sizeof made);
    if (k->hessenberg)
        *k->hessenberg = made;
}

static void rotate(givens r, dla_scalar *column) {
    dla_scalar x = column[r.x], y = column[r.y];
    column[r.x] = r.c * x + r.s * y;
    column[r.y] = r.c * y - conj(r.s) * x;
}

static givens zeroing(const dla_scalar *column, int64_t x, int64_t y) {
    double size = cabs(column[x]), length = hypot(size, cabs(column[y]));
    return (givens){size / length, (size > 0 ? column[x] / size : 1) * (conj(column[y]) / length), x, y};
}

static void take_coefficients(const krylov *k, int64_t col, dla_scalar *to) {
    for (int64_t i = 0; i < k->hessenberg->height; i++)
        to[i] = krylov_coefficients(k, col)[i];
}

/* Makes the new columns of H triangular, and finds what is left of each residual. */
static void extend(krylov *k, span added, int64_t count, int64_t columns) {
    hessenberg *e = k->hessenberg;
    for (int64_t j = added.start; j < added.end; j++) {
        dla_scalar *column = e->h + j * e->height;
        take_coefficients(k, j - added.start, column);
        for (int64_t i = 0; i < e->rotated; i++)
            rotate(e->rotations[i], column);
        for (int64_t i = j + 1; i < count; i++) {
            if (column[i] == 0)
                continue;
            givens r = e->rotations[e->rotated++] = zeroing(column, j, i);
            rotate(r, column);
            for (int64_t side = 0; side < columns; side++)
                rotate(r, e->g + side * e->height);
        }
    }
    for (int64_t j = 0; j < columns; j++) {
        k->left[j] = 0;
        for (int64_t i = added.end; i < count; i++)
            k->left[j] = hypot(k->left[j], cabs(e->g[i + j * e->height]));
    }
}

/* A direction that A takes to nothing new is left out, and its part of the residual stays. */
static void substitute(krylov *k, block y) {
    const hessenberg *e = k->hessenberg;
    for (int64_t side = 0; side < y.cols; side++) {
        dla_scalar *g = e->g + side * e->height;
        for (int64_t j = y.rows - 1; j >= 0; j--) {
            const dla_scalar *column = e->h + j * e->height;
            k->left[side] = column[j] == 0 ? hypot(k->left[side], cabs(g[j])) : k->left[side];
            g[j] = column[j] == 0 ? 0 : g[j] / column[j];
            for (int64_t i = 0; i < j; i++)
                g[i] -= g[j] * column[i];
            dlai_block_set(y, j, side, g[j]);
        }
    }
}

/* Returns the new size of the basis, or -1. */
static int64_t step(krylov *k, span latest, int64_t columns) {
    block z = block_cols(k->precondition ? k->directions : k->basis, latest.start, latest.end);
    k->iterations++;
    if (k->precondition)
        k->precondition(k->context, block_cols(k->basis, latest.start, latest.end), z);
    k->multiply(k->context, z, block_cols(k->basis, latest.end, latest.end + z.cols));
    int64_t count =
        k->c->agreed ? -1 : dlai_extend_basis(k, k->basis, latest.end, z.cols, unit_roundoff(k->type));
    if (count >= 0 && k->c->comm.rank == 0)
        extend(k, latest, count, columns);
    if (count >= 0)
        replicate(k->c->comm, 0, block_of_doubles(k->left, columns));
    return count;
}

bool dlai_gmres_cycle(krylov *k, block r, const double *reductions, block d) {
    dlai_block_fill(d, NAN);
    if (!dlai_krylov_start(k, r, reductions))
        return false;
    block_copy(r, block_cols(k->basis, 0, r.cols));
    span latest = {0, dlai_extend_basis(k, k->basis, 0, r.cols, 4 * unit_roundoff(k->type))};
    hessenberg *e = k->hessenberg;
    e->rotated = 0;
    for (int64_t j = 0; j < r.cols && k->c->comm.rank == 0; j++)
        take_coefficients(k, j, e->g + j * e->height);
    while (span_length(latest) > 0 && latest.end <= k->dimension &&
           !dlai_krylov_has_reduced(k, reductions, r.cols) && krylov_goes_on(k))
        latest = (span){latest.end, step(k, latest, r.cols)};
    if (latest.end < 0 || k->c->agreed)
        return false;
    block y = block_reshape(k->small, latest.start, r.cols);
    if (k->c->comm.rank == 0)
        substitute(k, y);
    replicate(k->c->comm, 0, y);
    replicate(k->c->comm, 0, block_of_doubles(k->left, r.cols));
    dlai_block_fill(d, 0);
    dlai_block_gemm(1, block_cols(k->precondition ? k->directions : k->basis, 0, y.rows), y, 1, d);
    dlai_krylov_finish(k, d);
    return dlai_krylov_has_reduced(k, reductions, r.cols);
}
