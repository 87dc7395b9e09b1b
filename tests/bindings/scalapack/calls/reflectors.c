/* Pivoted QR, LQ, the Hessenberg reduction, their Q, and the Schur form. */
#include "routines.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

routine FOUR(geqrf), FOUR(geqpf), FOUR(gelqf), REAL(ormqr), COMPLEX(unmqr), REAL(orgqr), COMPLEX(ungqr),
    FOUR(gehrd), REAL(ormhr), COMPLEX(unmhr), REAL(hseqr), FOUR(lahqr), FOUR(gemm), FOUR(laset);

typedef struct workspace {
    void *work, *tau;
    int length, ample, info;
} workspace;

/* Ample, unless that is the illegal argument. */
static workspace draw_workspace(const array *a, int size) {
    int ample = (2 * size + 20 * chosen.block) * (2 * chosen.block + 12);
    bool short_of_room = chosen.flaw == ILLEGAL && draw(0, 2) == 0 && is_chosen_rank();
    return (workspace){room_for((size_t)ample, chosen.type),
                       room_for((size_t)MAX(a->held[0], a->held[1]), chosen.type), short_of_room ? 0 : ample,
                       ample, 99};
}

static void check_factors(const array *a, const workspace *w) {
    check_info(w->info);
    check_array("A", a, "A", CLOSE);
    check_numbers("TAU", w->tau, chosen.type, MAX(a->held[0], a->held[1]));
    check_numbers("WORK", w->work, chosen.type, 1);
}

void try_geqpf(void) {
    int n = draw_size(), m = MAX(n, draw_size());
    array *a = make_array(m, n, SPREAD_OUT, anywhere());
    workspace w = draw_workspace(a, m);
    int *pivots = room_for((size_t)a->held[1], INTEGER);
    void *rwork = room_for((size_t)w.ample, real_precision());
    SPOIL(&n, a);
    routine *factor = P(geqpf);
    if (is_complex())
        factor(&m, &n, SUB(a), pivots, w.tau, w.work, &w.length, rwork, &w.ample, &w.info);
    else
        factor(&m, &n, SUB(a), pivots, w.tau, w.work, &w.length, &w.info);
    check_info(w.info);
    check_numbers("IPIV", pivots, INTEGER, a->held[1]);
    check_array("R", a, "A", CLOSE);
    check_numbers("TAU", w.tau, chosen.type, a->held[1]);
}

void try_gelqf(void) {
    int m = draw_size(), n = draw_size();
    array *a = make_array(m, n, DEFINITE, anywhere());
    workspace w = draw_workspace(a, MAX(m, n));
    SPOIL(&n, a);
    P(gelqf)(&m, &n, SUB(a), w.tau, w.work, &w.length, &w.info);
    check_factors(a, &w);
}

void try_ungqr(void) {
    int n = draw_size(), m = MAX(n, draw_size()), k = draw(n - n / 8, n);
    array *a = make_array(m, n, DEFINITE, at_a_block());
    workspace w = draw_workspace(a, m);
    P(geqrf)(&m, &k, SUB(a), w.tau, w.work, &w.ample, &w.info);
    SPOIL(&n, a);
    EITHER(orgqr, ungqr)(&m, &n, &k, SUB(a), w.tau, w.work, &w.length, &w.info);
    check_factors(a, &w);
}

/* On the left, C's rows are dealt out as A's are. */
static array *make_beside(const array *a, const char *side, int other) {
    placement at = a->at;
    int across = *side == 'L';
    at.skipped[across] = draw(0, 5);
    return across ? make_array(a->size[0], other, NOISE, at) : make_array(other, a->size[0], NOISE, at);
}

void try_unmqr(void) {
    int k = draw_size(), order = MAX(k, draw_size());
    const char *side = draw_letter("LR"), *op = draw_letter(is_complex() ? "NC" : "NT");
    array *a = make_array(order, k, DEFINITE, at_a_block()), *c = make_beside(a, side, draw_size());
    workspace w = draw_workspace(a, chosen.most_size);
    int m = c->size[0], n = c->size[1];
    P(geqrf)(&order, &k, SUB(a), w.tau, w.work, &w.ample, &w.info);
    SPOIL(&n, a, c);
    EITHER(ormqr, unmqr)(side, op, &m, &n, &k, SUB(a), w.tau, SUB(c), w.work, &w.length, &w.info, LENGTHS);
    check_factors(a, &w);
    check_array("C", c, "A", CLOSE);
}

typedef struct balanced {
    int n, low, high;
    array *a;
} balanced;

/* As p?gebal leaves it: triangular before ILO and after IHI. */
static balanced draw_balanced(kind wanted, placement at) {
    balanced b = {.n = draw_size()};
    b.low = draw(0, 1) ? 1 : draw(1, 1 + MIN(4, b.n / 4));
    b.high = draw(0, 1) ? b.n : draw(b.n - MIN(4, b.n / 4), b.n);
    b.a = make_array(b.n, b.n, wanted, at);
    for (int j = 0; j < b.a->held[1]; j++)
        for (int i = 0, col = index_within(b.a, 1, j); i < b.a->held[0]; i++) {
            int row = index_within(b.a, 0, i);
            if (col >= 0 && row > col && row < b.n && (col < b.low - 1 || row >= b.high))
                set_number(b.a->data, chosen.type, (size_t)i + (size_t)j * (size_t)b.a->held[0], 0);
        }
    return b;
}

void try_gehrd(void) {
    balanced b = draw_balanced(HEAVY_BELOW, at_a_block());
    workspace w = draw_workspace(b.a, b.n);
    SPOIL(&b.n, b.a);
    P(gehrd)(&b.n, &b.low, &b.high, SUB(b.a), w.tau, w.work, &w.length, &w.info);
    check_factors(b.a, &w);
}

void try_unmhr(void) {
    balanced b = draw_balanced(HEAVY_BELOW, at_the_origin());
    const char *side = draw_letter("LR"), *op = draw_letter(is_complex() ? "NC" : "NT");
    array *c = make_beside(b.a, side, draw_size());
    workspace w = draw_workspace(b.a, chosen.most_size);
    int m = c->size[0], n = c->size[1];
    P(gehrd)(&b.n, &b.low, &b.high, SUB(b.a), w.tau, w.work, &w.ample, &w.info);
    SPOIL(&n, b.a, c);
    EITHER(ormhr, unmhr)
    (side, op, &m, &n, &b.low, &b.high, SUB(b.a), w.tau, SUB(c), w.work, &w.length, &w.info, LENGTHS);
    check_factors(b.a, &w);
    check_array("C", c, "A", CLOSE);
}

static array *times(const array *a, const char *op, const array *b) {
    int n = a->size[0];
    array *c = make_array(n, n, NOISE, a->at);
    P(gemm)("N", op, &n, &n, &n, scalar(1), SUB(a), SUB(b), scalar(0), SUB(c));
    return c;
}

/* The matrix had the diagonal 1, ..., n in some order, and real eigenvalues near those. ScaLAPACK's own W
 * sometimes lacks one. */
static void check_values(const array *t, const void *values, const void *imaginary_parts, bool has_form) {
    int n = t->size[0];
    double complex trace = 0;
    for (size_t i = 0; i < (size_t)n; i++)
        trace += number_at(values, chosen.type, i) + fabs(creal(number_at(imaginary_parts, chosen.type, i)));
    check_if_served("W's sum", cabs(trace / (0.5 * n * (n + 1)) - 1) <
                                   20 * (real_precision() == SINGLE ? FLT_EPSILON : DBL_EPSILON) * sqrt(n));
    bool is_form = true;
    for (int j = 0; has_form && j < t->held[1]; j++)
        for (int i = 0, col = index_within(t, 1, j); i < t->held[0] && col < n; i++) {
            double complex entry =
                number_at(t->data, chosen.type, (size_t)i + (size_t)j * (size_t)t->held[0]);
            int row = index_within(t, 0, i);
            is_form = is_form && (row < col || row >= n ||
                                  entry == (row == col ? number_at(values, chosen.type, (size_t)col) : 0));
        }
    check_if_served("a triangle with W on its diagonal", is_form);
}

/* NaN can make ScaLAPACK's iteration hang, and so can an argument that some ranks alone find illegal. */
static void try_schur(bool by_letters) {
    chosen.block += 5;
    placement at = at_the_origin();
    at.spare = 0;
    balanced b = draw_balanced(SPREAD_OUT, at);
    int n = b.n, below = MAX(0, n - 2), length = 6 * n * n + 900000, info = 99;
    int wants_form = draw(0, 3) > 0, wants_z = wants_form && draw(0, 3);
    array *z = make_array(n, n, NOISE, at);
    P(laset)
    ("L", &below, &below, scalar(0), scalar(0), b.a->data, &(int){3}, &(int){1}, b.a->descriptor, LENGTHS);
    P(laset)("A", &n, &n, scalar(0), scalar(2), SUB(z), LENGTHS);
    void *values = room_for((size_t)n, chosen.type), *imaginary_parts = room_for((size_t)n, chosen.type);
    void *work = room_for((size_t)length, chosen.type), *iwork = room_for((size_t)length, INTEGER);
    const char *job_z = wants_z ? draw_letter("IV") : "N";
    if (chosen.flaw == OUT_OF_MEMORY)
        SPOIL(NULL, b.a);
    routine *iterate = !by_letters ? P(lahqr) : chosen.type == SINGLE ? pshseqr_ : pdhseqr_;
#define SIZES &n, &b.low, &b.high, b.a->data, b.a->descriptor
#define REST z->data, z->descriptor, work, &length, iwork, &length, &info
    if (by_letters)
        iterate(wants_form ? "S" : "E", job_z, SIZES, values, imaginary_parts, REST, LENGTHS);
    else if (is_complex())
        iterate(&wants_form, &wants_z, SIZES, values, &(int){1}, &n, REST);
    else
        iterate(&wants_form, &wants_z, SIZES, values, imaginary_parts, &(int){1}, &n, REST);
    starve_dla(0, 0);
    check_info(info);
    check_if_served("IWORK", !by_letters || *(int *)iwork == length);
    check_values(b.a, values, imaginary_parts, wants_form);
    if (wants_z)
        check_array("Z T Z^H", times(times(z, "N", b.a), "C", z), "A", UP_TO_SIGN);
}

void try_hseqr(void) {
    if (!is_complex())
        try_schur(true);
}

void try_lahqr(void) {
    try_schur(false);
}
