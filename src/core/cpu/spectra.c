/* LAPACK's reductions, eigensolver and SVD. */
#include "core/cpu/workspace.h"

static void widen(const real *from, int64_t count, double *to) {
    for (int64_t i = 0; i < count; i++)
        to[i] = from[i];
}

void CPU(hetrd)(block a, double *d, block tau, block work) {
    int64_t n = a.rows;
    real *diagonals = take_reals(&work, 2 * n);
    diagonals[2 * n - 1] = 0;
    count_flops(a.type, 4 * pow((double)n, 3) / 3);
    LAPACK_HERMITIAN(trd, 'L', (int)n, column_of(a, 0), (int)a.ld, diagonals, diagonals + n,
                     column_of(tau, 0), column_of(work, 0), length_of_work(work, a));
    widen(diagonals, 2 * n, d);
}

void CPU(gebrd)(block a, double *d, block tau, block work) {
    int64_t n = a.cols;
    real *diagonals = take_reals(&work, 2 * n);
    diagonals[2 * n - 1] = 0;
    count_flops(a.type, 4 * elimination_flops(a.rows, n));
    LAPACK(gebrd, (int)a.rows, (int)n, column_of(a, 0), (int)a.ld, diagonals, diagonals + n,
           column_of(tau, 0), column_of(tau, 1), column_of(work, 0), length_of_work(work, a));
    widen(diagonals, 2 * n, d);
}

void CPU(hegst)(dla_eigh_form form, block a, block l) {
    count_flops(a.type, pow((double)a.rows, 3));
    LAPACK_HERMITIAN(gst, form == DLA_FORM_AX_LBX ? 1 : 2, 'L', (int)a.rows, column_of(a, 0), (int)a.ld,
                     column_of(l, 0), (int)l.ld);
}

/* Flops are counted as if divide and conquer deflated nothing. */
bool CPU(heevd)(bool lower, bool vectors, block a, double *values, block work) {
    int64_t n = a.rows;
    real *found = take_reals(&work, n), *reals = take_reals(&work, heevd_reals(n, vectors));
    int32_t *integers = take_integers(&work, heevd_integers(n));
    count_flops(a.type, (vectors ? 14 : 4) * pow((double)n, 3) / 3);
#if IS_COMPLEX
    int info = LAPACK(heevd, vectors ? 'V' : 'N', lower ? 'L' : 'U', (int)n, column_of(a, 0), (int)a.ld,
                      found, column_of(work, 0), length_of_work(work, a), reals, (int)heevd_reals(n, vectors),
                      integers, (int)heevd_integers(n));
#else
    (void)reals;
    int info = LAPACK(syevd, vectors ? 'V' : 'N', lower ? 'L' : 'U', (int)n, column_of(a, 0), (int)a.ld,
                      found, column_of(work, 0), length_of_work(work, a), integers, (int)heevd_integers(n));
#endif
    widen(found, n, values);
    return info == 0;
}

bool CPU(gesdd)(block a, double *values, block u, block vh, block work) {
    int64_t k = min64(a.rows, a.cols);
    bool vectors = !block_is_empty(u);
    char job = (char)(!vectors ? 'N' : u.cols + vh.rows > 2 * k ? 'A' : 'S');
    real *found = take_reals(&work, k), *reals = take_reals(&work, gesdd_reals(a, vectors));
    int32_t *integers = take_integers(&work, 8 * k);
    count_flops(a.type, (vectors ? 14 : 4) * elimination_flops(a.rows, a.cols));
#if IS_COMPLEX
    int info = LAPACK(gesdd, job, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, found,
                      column_of(u, 0), (int)max64(1, u.ld), column_of(vh, 0), (int)max64(1, vh.ld),
                      column_of(work, 0), length_of_work(work, a), reals, integers);
#else
    (void)reals;
    int info = LAPACK(gesdd, job, (int)a.rows, (int)a.cols, column_of(a, 0), (int)a.ld, found,
                      column_of(u, 0), (int)max64(1, u.ld), column_of(vh, 0), (int)max64(1, vh.ld),
                      column_of(work, 0), length_of_work(work, a), integers);
#endif
    widen(found, k, values);
    return info == 0;
}
