#include "routines.h"

#include <math.h>
#include <sys/param.h>

routine REAL(syevd), COMPLEX(heevd), REAL(syevx), COMPLEX(heevx), REAL(sygvx), COMPLEX(hegvx), FOUR(gesvd),
    REAL(syev), COMPLEX(heev), REAL(syevr), COMPLEX(heevr), REAL(sygst), COMPLEX(hegst), REAL(syngst),
    COMPLEX(hengst);

typedef struct workspace {
    void *work, *rwork, *iwork;
    int length, ample;
} workspace;

static workspace draw_workspace(int n) {
    int padded = n + 6 * chosen.block + 70, ample = 5 * padded * padded;
    bool short_of_room = chosen.flaw == ILLEGAL && draw(0, 2) == 0 && is_chosen_rank();
    return (workspace){room_for((size_t)ample, chosen.type), room_for((size_t)ample, real_precision()),
                       room_for((size_t)ample, INTEGER), short_of_room ? n : ample, ample};
}

/* The real routines have no RWORK, so the arguments that follow move up. */
#define CALL_WITH(w, name, before, ...)                                                                      \
    (is_complex() ? (name)(before, (w).work, &(w).ample, (w).rwork, &(w).length, (w).iwork, &(w).ample,      \
                           __VA_ARGS__, LENGTHS)                                                             \
                  : (name)(before, (w).work, &(w).length, (w).iwork, &(w).ample, __VA_ARGS__, LENGTHS))
#define LIST(...) __VA_ARGS__

/* NaN can make ScaLAPACK's eigensolvers abort or hang, so theirs is in the triangle that they do not read. */
static void spoil_hermitian(int *n, const char *uplo, array *a, array *b) {
    if (chosen.flaw != NOT_FINITE)
        SPOIL(n, a, b);
    else if (*n > 1)
        set_entries(b ? b : a, *uplo == 'U' ? *n - 1 : 0, *uplo == 'U' ? 0 : *n - 1, NAN);
}

/* ScaLAPACK's eigensolvers themselves are wrong on submatrices, and p?heevd even on leading ones. */
void try_heevd(void) {
    int n = draw_size() + chosen.block, info = 99; /* within one block, only one rank would get W */
    const char *uplo = draw_letter("UL");
    placement at = at_the_origin();
    at.spare = is_complex() ? 0 : at.spare;
    array *a = make_array(n, n, SPREAD_OUT, at), *z = make_array(n, n, NOISE, at);
    workspace w = draw_workspace(n);
    void *values = room_for((size_t)n + 1, real_precision());
    spoil_hermitian(&n, uplo, a, NULL);
    CALL_WITH(w, EITHER(syevd, heevd), LIST("V", uplo, &n, SUB(a), values, SUB(z)), &info);
    check_info(info);
    check_numbers("W", values, real_precision(), a->size[0] + 1);
    check_array("A", a, uplo, DESTROYED);
    check_array("Z", z, "A", UP_TO_SIGN);
}

void try_heev(void) {
    int n = draw_size() + 1, info = 99; /* p?heev's vector of order 1 is 1 + i */
    /* With vectors, an illegal argument can make p?syev free a context that it has not made. */
    const char *job = draw_letter(chosen.flaw == ILLEGAL ? "N" : "VVN"), *uplo = draw_letter("UL");
    array *a = make_array(n, n, SPREAD_OUT, at_the_origin()), *z = make_array(n, n, NOISE, at_the_origin());
    workspace w = draw_workspace(n);
    void *values = room_for((size_t)n + 1, real_precision());
    spoil_hermitian(&n, uplo, a, NULL);
    routine *solve = EITHER(syev, heev);
    if (is_complex())
        solve(job, uplo, &n, SUB(a), values, SUB(z), w.work, &w.length, w.rwork, &w.ample, &info, LENGTHS);
    else
        solve(job, uplo, &n, SUB(a), values, SUB(z), w.work, &w.length, &info, LENGTHS);
    check_info(info);
    check_numbers("W", values, real_precision(), a->size[0] + 1);
    check_array("A", a, uplo, DESTROYED);
    check_array("Z", z, "A", UP_TO_SIGN);
}

void try_heevr(void) {
    int n = draw_size(), order = n, first = draw(1, (n + 4) / 5), last = draw(n - n / 5, n);
    int info = 99, found[2] = {99, 99};
    const char *job = draw_letter("VVN"), *uplo = draw_letter("UL");
    const char *range = draw_letter(chosen.least_size > 1 ? "AI" : "AIV");
    array *a = make_array(n, n, SPREAD_OUT, at_the_origin()), *z = make_array(n, n, NOISE, at_the_origin());
    workspace w = draw_workspace(n);
    void *values = room_for((size_t)n, real_precision());
    spoil_hermitian(&n, uplo, a, NULL);
    CALL_WITH(w, EITHER(syevr, heevr),
              LIST(job, range, uplo, &n, SUB(a), scalar(first - 0.5), scalar(last + 0.5), &first, &last,
                   found, found + 1, values, SUB(z)),
              &info);
    check_info(info);
    check_numbers("M, NZ", found, INTEGER, info != 0 ? 0 : *job == 'V' ? 2 : 1);
    for (int i = MAX(0, *found); i < order; i++)
        set_number(values, real_precision(), (size_t)i, 0);
    check_like("W", values, real_precision(), order, UP_TO_SIGN); /* p?heevr's own are no closer */
    check_array("A", a, "A", DESTROYED);
    check_array("Z", z, "A", UP_TO_SIGN);
}

/* B's diagonal is real, as a Cholesky factor's is. */
static void try_reduction(bool has_workspace) {
    int n = draw_size(), form = draw(1, 3), info = 99, zero = draw(0, n - 1);
    const char *uplo = draw_letter("UL");
    array *a = make_array(n, n, DEFINITE, at_the_origin()), *b = make_array(n, n, DEFINITE, at_the_origin());
    workspace w = draw_workspace(n);
    void *scale = room_for(1, real_precision());
    if (chosen.flaw == SINGULAR)
        set_entries(b, zero, zero, 0);
    SPOIL(&n, a, b);
    if (has_workspace)
        EITHER(syngst, hengst)(&form, uplo, &n, SUB(a), SUB(b), scale, w.work, &w.length, &info, LENGTHS);
    else
        EITHER(sygst, hegst)(&form, uplo, &n, SUB(a), SUB(b), scale, &info, LENGTHS);
    check_info(info);
    check_numbers("SCALE", scale, real_precision(), 1);
    check_array("A", a, uplo, CLOSE);
    check_array("B", b, "A", SAME_BITS);
}

void try_hegst(void) {
    try_reduction(false);
}

void try_hengst(void) {
    try_reduction(true);
}

static void try_expert(bool generalized) {
    int n = draw_size(), order = n, form = draw(1, 3), procs = chosen.procs[0] * chosen.procs[1];
    int first = draw(1, (n + 4) / 5), last = draw(chosen.flaw == FLAWLESS ? n - n / 5 : first, n);
    int results[3] = {99, 99, 99}, *info = results, *found = results + 1, *vectors = results + 2;
    const char *job = draw_letter("VVN"), *uplo = draw_letter("UL");
    const char *range = draw_letter(chosen.flaw == FLAWLESS && chosen.least_size > 1 ? "AI" : "AIV");
    array *a = make_array(n, n, SPREAD_OUT, at_the_origin()), *z = make_array(n, n, NOISE, at_the_origin());
    array *b = make_array(n, n, NEARLY_IDENTITY, at_the_origin());
    workspace w = draw_workspace(n);
    void *values = room_for((size_t)n, real_precision()), *gaps = room_for((size_t)procs, real_precision());
    int *failed = room_for((size_t)n, INTEGER), *clusters = room_for(2 * (size_t)procs, INTEGER);
    void *lower = scalar(first - 0.5), *upper = scalar(last + 0.5), *zero = scalar(0), *orfac = scalar(-1);
    if (chosen.flaw == SINGULAR && generalized) {
        set_entries(b, last - 1, last - 1, -1);
    } else if (chosen.flaw == SINGULAR) {
        range = "V";
        w.length = 12 * n + (n + 3 * chosen.block) * chosen.block + draw(0, n * n / procs);
    }
    spoil_hermitian(&n, uplo, a, generalized ? b : NULL);
#define SELECTION lower, upper, &first, &last, zero, found, vectors, values, orfac, SUB(z)
    if (generalized)
        CALL_WITH(w, EITHER(sygvx, hegvx), LIST(&form, job, range, uplo, &n, SUB(a), SUB(b), SELECTION),
                  failed, clusters, gaps, info);
    else
        CALL_WITH(w, EITHER(syevx, heevx), LIST(job, range, uplo, &n, SUB(a), SELECTION), failed, clusters,
                  gaps, info);
    check_info(*info);
    check_numbers("M, NZ", found, INTEGER, 2);
    for (int i = MAX(0, *found); i < order; i++)
        set_number(values, real_precision(), (size_t)i, 0);
    check_numbers("W", values, real_precision(), order);
    check_numbers("IFAIL", failed, INTEGER, order);
    check_numbers("ICLUSTR", clusters, INTEGER, 2 * procs);
    check_numbers("GAP", gaps, real_precision(), procs);
    check_array("A", a, "A", DESTROYED);
    check_array("B", b, uplo, CLOSE);
    check_array("Z", z, "A", UP_TO_SIGN);
}

void try_heevx(void) {
    try_expert(false);
}

void try_hegvx(void) {
    try_expert(true);
}

void try_gesvd(void) {
    int m = draw_size(), n = draw_size(), count = MIN(m, n), info = 99;
    const char *job_u = draw_letter("VVN"), *job_vh = draw_letter("VVN");
    array *a = make_array(m, n, SPREAD_OUT, at_the_origin());
    array *u = make_array(m, count, NOISE, at_the_origin()),
          *vh = make_array(count, n, NOISE, at_the_origin());
    workspace w = draw_workspace(MAX(m, n));
    void *values = room_for((size_t)count + 1, real_precision());
    SPOIL(&n, a);
    if (is_complex())
        P(gesvd)
    (job_u, job_vh, &m, &n, SUB(a), values, SUB(u), SUB(vh), w.work, &w.length, w.rwork, &info, LENGTHS);
    else P(gesvd)(job_u, job_vh, &m, &n, SUB(a), values, SUB(u), SUB(vh), w.work, &w.length, &info, LENGTHS);
    check_info(info);
    check_numbers("S", values, real_precision(), count + 1);
    check_array("A", a, "A", DESTROYED);
    check_array("U", u, "A", UP_TO_SIGN);
    check_array("VT", vh, "A", UP_TO_SIGN);
}
