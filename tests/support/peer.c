#include "support/peer.h"

#include "core/block/entries.h"
#include <lapacke.h>

/* A routine by its four names, or by the one that follows the type's letter. Arrays go as void pointers. */
#define NAMED(type, s, d, c, z, ...)                                                                         \
    ((type) == DLA_F32   ? LAPACKE_##s(LAPACK_COL_MAJOR, __VA_ARGS__)                                        \
     : (type) == DLA_F64 ? LAPACKE_##d(LAPACK_COL_MAJOR, __VA_ARGS__)                                        \
     : (type) == DLA_C64 ? LAPACKE_##c(LAPACK_COL_MAJOR, __VA_ARGS__)                                        \
                         : LAPACKE_##z(LAPACK_COL_MAJOR, __VA_ARGS__))
#define CALL(type, name, ...) NAMED(type, s##name, d##name, c##name, z##name, __VA_ARGS__)
#define CALL_HE(type, name, ...) NAMED(type, ssy##name, dsy##name, che##name, zhe##name, __VA_ARGS__)

/* OpenBLAS reads a little beyond some arrays. */
static void *room(int64_t rows, int64_t cols) {
    return case_memory(rows * (cols + 2), sizeof(dla_scalar));
}

static void *packed(dla_type type, dense a, int64_t ld) {
    block b = block_packed(type, room(ld, a.cols), ld, a.cols);
    EACH (a, i, j)
        dlai_block_set(b, i, j, AT(a, i, j));
    return b.data;
}

static dense unpacked(dla_type type, void *data, int64_t rows, int64_t cols, int64_t ld, int info) {
    dense a = dense_constant(rows, cols, 0);
    EACH (a, i, j)
        AT(a, i, j) = info ? NAN : dlai_block_get(block_packed(type, data, ld, cols), i, j);
    return a;
}

static double *reals(dla_type type, void *data, int64_t count, int info) {
    double *values = case_memory(count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = info ? NAN : type_is_single(type) ? ((float *)data)[i] : ((double *)data)[i];
    return values;
}

static char letter_of(dla_triangle part) {
    return part == DLA_UPPER ? 'U' : 'L';
}

typedef struct arrays {
    dla_type type;
    char part, op;
    int n, count;
    void *a, *x, *e;
    int *pivots;
} arrays;

static int factor_and_solve(arrays s, dla_method method) {
    int n = s.n;
    switch (method) {
    case DLA_LU:
        return CALL(s.type, getrf_work, n, n, s.a, n, s.pivots) ||
               CALL(s.type, getrs_work, s.op, n, s.count, s.a, n, s.pivots, s.x, n);
    case DLA_CHOLESKY:
        return CALL(s.type, posv_work, s.part, n, s.count, s.a, n, s.x, n);
    case DLA_LDLT:
        return CALL(s.type, sysv_rk_work, s.part, n, s.count, s.a, n, s.e, s.pivots, s.x, n, room(n, 64),
                    64 * n);
    case DLA_LDLH:
        return CALL_HE(s.type, sv_rk_work, s.part, n, s.count, s.a, n, s.e, s.pivots, s.x, n, room(n, 64),
                       64 * n);
    default:
        return CALL(s.type, trtrs_work, s.part, s.op, 'N', n, s.count, s.a, n, s.x, n);
    }
}

static int invert(arrays s, dla_method method) {
    int n = s.n;
    int size = (n + 70) * 70;
    switch (method) {
    case DLA_LU:
        return CALL(s.type, getri_work, n, s.a, n, s.pivots, room(size, 1), size);
    case DLA_CHOLESKY:
        return CALL(s.type, potri_work, s.part, n, s.a, n);
    case DLA_LDLT:
        return CALL(s.type, sytri_3_work, s.part, n, s.a, n, s.e, s.pivots, room(size, 1), size);
    case DLA_LDLH:
        return CALL_HE(s.type, tri_3_work, s.part, n, s.a, n, s.e, s.pivots, room(size, 1), size);
    default:
        return CALL(s.type, trtri_work, s.part, 'N', n, s.a, n);
    }
}

peer_factors lapack_factor(hard h, dla_method method, dla_triangle part, dla_op op, dense b, bool inverting) {
    int n = (int)h.a.rows;
    bool mirrored = method != DLA_LU && method != DLA_TRIANGULAR;
    arrays s = {h.type,
                letter_of(part),
                "NTC"[op - DLA_NO_TRANS],
                n,
                (int)b.cols,
                packed(h.type, mirrored ? dense_op(op, h.a) : h.a, n),
                packed(h.type, b, n),
                room(n, 1),
                room(n, 1)};
    int info = factor_and_solve(s, method);
    peer_factors result = {.solution = unpacked(h.type, s.x, n, b.cols, n, info)};
    if (!inverting)
        return result;
    dense x = result.inverse = unpacked(h.type, s.a, n, n, n, info || invert(s, method));
    EACH (x, i, j)
        if (mirrored && (part == DLA_LOWER ? i < j : i > j))
            AT(x, i, j) = method == DLA_LDLT ? AT(x, j, i) : conj(AT(x, j, i));
    return result;
}

dense lapack_band_solve(hard h, int64_t lower, int64_t upper, dla_triangle part, dense b) {
    int n = (int)h.a.rows, count = (int)b.cols;
    bool definite = h.kind == DEFINITE;
    int above = (int)(!definite ? lower + upper : part == DLA_UPPER ? upper : 0);
    int ld = above + 1 + (int)(definite && part == DLA_UPPER ? 0 : lower);
    dense stored = dense_constant(ld, n, 0);
    EACH (h.a, i, j)
        if (above + i - j >= 0 && above + i - j < ld)
            AT(stored, above + i - j, j) = AT(h.a, i, j);
    void *a = packed(h.type, stored, ld), *x = packed(h.type, b, n);
    int info = definite ? CALL(h.type, pbsv_work, letter_of(part), n, (int)lower, count, a, ld, x, n)
                        : CALL(h.type, gbsv_work, n, (int)lower, (int)upper, count, a, ld, room(n, 1), x, n);
    return unpacked(h.type, x, n, count, n, info);
}

dense lapack_expert_solve(hard h, dense b) {
    int n = (int)h.a.rows, count = (int)b.cols;
    void *a = packed(h.type, h.a, n), *x = room(n, count);
    int info = CALL(h.type, gesvx, 'E', 'N', n, count, a, n, room(n, n), n, room(n, 1), (char[]){'N'},
                    room(n, 1), room(n, 1), packed(h.type, b, n), n, x, n, room(1, 1), room(count, 1),
                    room(count, 1), room(1, 1));
    return unpacked(h.type, x, n, count, n, info);
}

dense lapack_least_squares(hard h, dla_op op, dense b, double tolerance) {
    int m = (int)h.a.rows, n = (int)h.a.cols, ld = m > n ? m : n, count = (int)b.cols;
    bool turned = op != DLA_NO_TRANS;
    void *a = packed(h.type, op == DLA_TRANS ? dense_op(DLA_TRANS, dense_op(DLA_CONJ_TRANS, h.a)) : h.a, m);
    void *x = packed(h.type, b, ld);
    char letter = "NTC"[turned + (turned && type_is_complex(h.type))];
    CHECK(!turned || tolerance == 0);
    int info = tolerance > 0
                   ? CALL(h.type, gelsy, m, n, count, a, m, x, ld, room(n, 1), (float)tolerance, &(int){0})
                   : CALL(h.type, gels, letter, m, n, count, a, m, x, ld);
    return unpacked(h.type, x, turned ? m : n, count, ld, info);
}

void lapack_qr(hard h, bool pivoted, dense *q, dense *r) {
    int m = (int)h.a.rows, n = (int)h.a.cols, steps = m < n ? m : n;
    void *a = packed(h.type, h.a, m), *tau = room(steps, 1);
    int *order = room(n, 1);
    int info = pivoted ? CALL(h.type, geqp3, m, n, a, m, order, tau) : CALL(h.type, geqrf, m, n, a, m, tau);
    dense upper = dense_triangle(unpacked(h.type, a, steps, n, m, info), DLA_UPPER, 0);
    *r = dense_constant(steps, n, 0);
    EACH (upper, i, j)
        AT(*r, i, pivoted ? order[j] - 1 : j) = AT(upper, i, j);
    info = info || NAMED(h.type, sorgqr, dorgqr, cungqr, zungqr, m, steps, steps, a, m, tau);
    *q = unpacked(h.type, a, m, steps, m, info);
}

double *lapack_eigh(hard h, const dense *b, dla_eigh_form kind, dla_triangle part, dense *vectors) {
    int n = (int)h.a.rows;
    void *a = packed(h.type, h.a, n), *values = room(n, 1);
    char job = vectors ? 'V' : 'N';
    int info =
        b ? CALL_HE(h.type, gvd, (int)kind, job, letter_of(part), n, a, n, packed(h.type, *b, n), n, values)
          : CALL_HE(h.type, evd, job, letter_of(part), n, a, n, values);
    if (vectors)
        *vectors = unpacked(h.type, a, n, n, n, info);
    return reals(h.type, values, n, info);
}

double *lapack_svd(hard h, dense *u, dense *vh) {
    int m = (int)h.a.rows, n = (int)h.a.cols, count = m < n ? m : n;
    void *values = room(count, 1), *left = room(m, count), *right = room(count, n);
    int info =
        CALL(h.type, gesdd, u ? 'S' : 'N', m, n, packed(h.type, h.a, m), m, values, left, m, right, count);
    if (u) {
        *u = unpacked(h.type, left, m, count, m, info);
        *vh = unpacked(h.type, right, count, n, count, info);
    }
    return reals(h.type, values, count, info);
}

/* The real routines take the imaginary parts of the eigenvalues apart. */
#define CALL_SPLIT(type, name, before, after)                                                                \
    ((type) == DLA_F32   ? LAPACKE_s##name(LAPACK_COL_MAJOR, before, values, imaginary, after)               \
     : (type) == DLA_F64 ? LAPACKE_d##name(LAPACK_COL_MAJOR, before, values, imaginary, after)               \
     : (type) == DLA_C64 ? LAPACKE_c##name(LAPACK_COL_MAJOR, before, values, after)                          \
                         : LAPACKE_z##name(LAPACK_COL_MAJOR, before, values, after))
#define LIST(...) __VA_ARGS__

void lapack_schur(hard h, const dense *b, dense results[4]) {
    int n = (int)h.a.rows, count;
    void *m[] = {packed(h.type, h.a, n), packed(h.type, b ? *b : h.a, n), room(n, n), room(n, n)};
    void *values = room(n, 1), *imaginary = room(n, 1), *beta = room(n, 1);
    int info = b ? CALL_SPLIT(h.type, gges, LIST('V', 'V', 'N', NULL, n, m[0], n, m[1], n, &count),
                              LIST(beta, m[2], n, m[3], n))
                 : CALL_SPLIT(h.type, gees, LIST('V', 'N', NULL, n, m[0], n, &count), LIST(m[3], n));
    for (int i = 0; i < 4; i++)
        results[i] = unpacked(h.type, m[i == 2 && !b ? 3 : i], n, n, n, info);
}

dla_scalar *lapack_eigenvalues(hard h) {
    int n = (int)h.a.rows;
    void *a = packed(h.type, h.a, n), *values = room(n, 1), *imaginary = room(n, 1);
    int info = CALL_SPLIT(h.type, geev, LIST('N', 'N', n, a, n), LIST(NULL, 1, NULL, 1));
    return dense_sum(1, unpacked(h.type, values, n, 1, n, info), I,
                     unpacked(h.type, imaginary, n, 1, n, info))
        .entries;
}
