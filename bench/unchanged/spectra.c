#include "calling.h"

routine REAL(syev), COMPLEX(heev), REAL(syevd), COMPLEX(heevd), REAL(syevr), COMPLEX(heevr), REAL(syevx),
    COMPLEX(heevx), REAL(sygvx), COMPLEX(hegvx), REAL(sygst), COMPLEX(hegst), REAL(syngst), COMPLEX(hengst),
    FOUR(gesvd), FOUR(gehrd), REAL(ormhr), COMPLEX(unmhr), REAL(hseqr), FOUR(lahqr), FOUR(laset);

/* That A Z = B Z W and Z^H B Z = I for the first `count` columns, where a NULL B is the identity. */
static double eigen_residual(array a, const array *b, const void *values, array z, int count) {
    vector v = probe(count), zv = times(z, ALL, v), zwv = times(z, ALL, weighted(values, v));
    return discrepancy(times(a, ALL, zv), b ? times(*b, ALL, zwv) : zwv) +
           discrepancy(adjoint_times(z, ALL, b ? times(*b, ALL, zv) : zv), v);
}

/* The real routines have no RWORK, so the arguments that follow move up. */
#define WITH_WORKSPACE(name, w, before, ...)                                                                 \
    (is_complex() ? (name)(before, (w).work, &(w).length, (w).rwork, &(w).length, (w).iwork, &(w).length,    \
                           __VA_ARGS__)                                                                      \
                  : (name)(before, (w).work, &(w).length, (w).iwork, &(w).length, __VA_ARGS__))
#define LIST(...) __VA_ARGS__

static void syevd(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n);
    TIMED(result)
    WITH_WORKSPACE(EITHER(syevd, heevd), w, LIST("V", "L", &n, WHOLE(spent), values, WHOLE(z)),
                   &result->info);
    result->residual = eigen_residual(a, NULL, values, z, n);
}

/* The lowest tenth of the eigenpairs. */
static void select_eigenpairs(int n, const array *b, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    array factors = b ? copy_of(*b) : a;
    workspace w = ample_workspace(n);
    int one = 1, count = n / 10 + 1, found, vectors, procs = chosen.procs[0] * chosen.procs[1];
    void *values = row_numbers(n), *failed = row_numbers(n), *zero = scalar(0);
    void *clusters = row_numbers(procs), *gaps = row_numbers(procs);
#define SELECTION zero, zero, &one, &count, zero, &found, &vectors, values, scalar(-1), WHOLE(z)
    TIMED(result) {
        if (b)
            WITH_WORKSPACE(EITHER(sygvx, hegvx), w,
                           LIST(&one, "V", "I", "L", &n, WHOLE(spent), WHOLE(factors), SELECTION), failed,
                           clusters, gaps, &result->info);
        else
            WITH_WORKSPACE(EITHER(syevx, heevx), w, LIST("V", "I", "L", &n, WHOLE(spent), SELECTION), failed,
                           clusters, gaps, &result->info);
    }
    result->residual = eigen_residual(a, b, values, z, count);
}

static void syevx(int n, outcome *result) {
    select_eigenpairs(n, NULL, result);
}

static void sygvx(int n, outcome *result) {
    array b = random_array(n, n, DEFINITE, 2);
    select_eigenpairs(n, &b, result);
}

static void gesvd(int n, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), spent = copy_of(a);
    array u = zero_array(n, n, chosen.block), vh = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n);
    TIMED(result)
    P(gesvd)
    ("V", "V", &n, &n, WHOLE(spent), values, WHOLE(u), WHOLE(vh), w.work, &w.length,
     is_complex() ? w.rwork : &result->info, &result->info);
    vector v = probe(n);
    result->residual = discrepancy(times(a, ALL, v), times(u, ALL, weighted(values, times(vh, ALL, v)))) +
                       discrepancy(adjoint_times(u, ALL, times(u, ALL, v)), v) +
                       discrepancy(adjoint_times(vh, ALL, times(vh, ALL, v)), v);
}

static void syev(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(2 * n);
    void *values = row_numbers(n);
    routine *solve = EITHER(syev, heev);
    TIMED(result)
    solve("V", "L", &n, WHOLE(spent), values, WHOLE(z), w.work, &w.length,
          is_complex() ? w.rwork : &result->info, &w.length, &result->info);
    result->residual = eigen_residual(a, NULL, values, z, n);
}

static void syevr(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n), *zero = scalar(0);
    int found, vectors;
    TIMED(result)
    WITH_WORKSPACE(
        EITHER(syevr, heevr), w,
        LIST("V", "A", "L", &n, WHOLE(spent), zero, zero, &n, &n, &found, &vectors, values, WHOLE(z)),
        &result->info);
    result->residual = eigen_residual(a, NULL, values, z, n) / n; /* MRRR's bound is so much looser */
}

/* They are checked against those of p?syevd. */
static void values_alone(int n, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), spent = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(n);
    void *values = row_numbers(n);
    WITH_WORKSPACE(EITHER(syevd, heevd), w, LIST("V", "L", &n, WHOLE(spent), row_numbers(n), WHOLE(z)),
                   &result->info);
    spent = copy_of(a);
    routine *solve = EITHER(syev, heev);
    TIMED(result)
    solve("N", "L", &n, WHOLE(spent), values, WHOLE(z), w.work, &w.length,
          is_complex() ? w.rwork : &result->info, &w.length, &result->info);
    result->residual = eigen_residual(a, NULL, values, z, n);
}

static void reduce(int n, bool has_workspace, outcome *result) {
    array a = random_array(n, n, HERMITIAN, 1), c = copy_of(a), l = random_array(n, n, DEFINITE, 2);
    workspace w = ample_workspace(n);
    routine *with = EITHER(syngst, hengst), *without = EITHER(sygst, hegst);
    TIMED(result) {
        if (has_workspace)
            with(&(int){1}, "L", &n, WHOLE(c), WHOLE(l), scalar(0), w.work, &w.length, &result->info);
        else
            without(&(int){1}, "L", &n, WHOLE(c), WHOLE(l), scalar(0), &result->info);
    }
    vector v = probe(n);
    result->residual =
        discrepancy(times(a, ALL, v), times(l, LOWER, times(c, MIRRORED_LOWER, adjoint_times(l, LOWER, v))));
}

static void sygst(int n, outcome *result) {
    reduce(n, false, result);
}

static void syngst(int n, outcome *result) {
    reduce(n, true, result);
}

enum { REDUCING, FORMING_Q, ITERATING, BY_DOUBLE_SHIFTS };

/* A = Z H Z^H after the stages up to the timed one. ScaLAPACK has no complex p?hseqr. */
static void find_schur_form(int n, int timed, outcome *result) {
    array a = random_array(n, n, GENERAL, 1), h = copy_of(a), z = zero_array(n, n, chosen.block);
    workspace w = ample_workspace(2 * n + 1000);
    outcome stages[ITERATING + 1] = {0};
    void *tau = row_numbers(n), *values = row_numbers(n), *imaginary_parts = row_numbers(n);
    int one = 1, below = n - 2, *info = &result->info;
    TIMED(&stages[REDUCING]) P(gehrd)(&n, &one, &n, WHOLE(h), tau, w.work, &w.length, info);
    P(laset)("A", &n, &n, scalar(0), scalar(1), WHOLE(z));
    TIMED(&stages[FORMING_Q])
    EITHER(ormhr, unmhr)("L", "N", &n, &n, &one, &n, WHOLE(h), tau, WHOLE(z), w.work, &w.length, info);
    P(laset)("L", &below, &below, scalar(0), scalar(0), h.data, &(int){3}, &one, h.descriptor);
    routine *by_doubles = P(lahqr), *by_many = chosen.type == SINGLE ? pshseqr_ : pdhseqr_;
#define FORM &n, &one, &n, h.data, h.descriptor, values
#define VECTORS z.data, z.descriptor, w.work, &w.length, w.iwork, &w.length, info
    TIMED(&stages[ITERATING]) {
        if (timed >= ITERATING && is_complex())
            by_doubles(&one, &one, FORM, &one, &n, VECTORS);
        else if (timed == BY_DOUBLE_SHIFTS)
            by_doubles(&one, &one, FORM, imaginary_parts, &one, &n, VECTORS);
        else if (timed == ITERATING)
            by_many("S", "V", FORM, imaginary_parts, VECTORS);
    }
    result->seconds = stages[timed < ITERATING ? timed : ITERATING].seconds;
    vector v = probe(n);
    result->residual = discrepancy(times(a, ALL, times(z, ALL, v)), times(z, ALL, times(h, HESSENBERG, v)));
}

static void gehrd(int n, outcome *result) {
    find_schur_form(n, REDUCING, result);
}

static void ormhr(int n, outcome *result) {
    find_schur_form(n, FORMING_Q, result);
}

static void hseqr(int n, outcome *result) {
    find_schur_form(n, ITERATING, result);
}

static void lahqr(int n, outcome *result) {
    find_schur_form(n, BY_DOUBLE_SHIFTS, result);
}

const trial spectra[] = {
    {"syev", syev},   {"syev-N", values_alone}, {"syevd", syevd},   {"syevr", syevr}, {"syevx", syevx},
    {"sygvx", sygvx}, {"sygst", sygst},         {"syngst", syngst}, {"gesvd", gesvd}, {"gehrd", gehrd},
    {"ormhr", ormhr}, {"hseqr", hseqr},         {"lahqr", lahqr},   {NULL, NULL}};
