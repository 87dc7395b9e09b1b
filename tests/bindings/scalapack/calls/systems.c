#include "routines.h"

#include <float.h>
#include <string.h>
#include <sys/param.h>

routine FOUR(getrf), FOUR(getrs), FOUR(gesv), FOUR(getri), FOUR(potrf), FOUR(potrs), FOUR(posv), FOUR(potri),
    FOUR(trtri), FOUR(trtrs), FOUR(geqrf), FOUR(gels);

typedef struct linear_system {
    int m, n, nrhs, info;
    array *a, *b;
    int *pivots;
} linear_system;

static linear_system draw_system(bool square, kind wanted) {
    linear_system s = {draw_size(), .nrhs = draw(0, 1) ? draw(1, 3) : draw_size(), .info = 99};
    s.n = square ? s.m : draw_size();
    bool is_qr = !square && wanted == DEFINITE && (s.m >= s.n || chosen.flaw != FLAWLESS); /* no alignment */
    bool is_refused = chosen.flaw == ILLEGAL && strcmp(chosen.name, "potri") != 0; /* that would overrun */
    placement at = (is_qr || is_refused) && draw(0, 1) ? anywhere() : at_a_block();
    s.a = make_array(s.m, s.n, wanted, at);
    at.skipped[1] = draw(0, 5);
    s.b = make_array(MAX(s.m, s.n), s.nrhs, NOISE, at);
    s.pivots = room_for((size_t)s.a->held[0] + (size_t)chosen.block, INTEGER);
    return s;
}

static void make_singular(linear_system *s, bool whole_column, double value) {
    int at = draw(0, MIN(s->m, s->n) - 1);
    if (chosen.flaw == SINGULAR && whole_column && draw(0, 1)) /* or else the factors overflow */
        set_entries(s->a, -1, at, real_precision() == SINGLE ? FLT_MAX : DBL_MAX);
    else if (chosen.flaw == SINGULAR)
        set_entries(s->a, whole_column ? -1 : at, at, value);
}

static void check_system(const linear_system *s, const char *part) {
    check_info(s->info);
    int held = 0; /* the rest is ScaLAPACK's workspace */
    while (index_within(s->a, 0, held) < MIN(s->a->size[0], s->a->size[1]))
        held++;
    check_numbers("IPIV", s->pivots, INTEGER, held);
    if (s->info > 0 && *part != 'A')
        check_leading("A", s->a, part, CLOSE, s->info - 1);
    else
        check_array("A", s->a, part, CLOSE);
    check_array("B", s->b, "A", CLOSE);
}

void try_getrf(void) {
    linear_system s = draw_system(false, PIVOTED);
    make_singular(&s, true, 0);
    SPOIL(&s.n, s.a);
    P(getrf)(&s.m, &s.n, SUB(s.a), s.pivots, &s.info);
    check_system(&s, "A");
}

void try_gesv(void) {
    linear_system s = draw_system(true, PIVOTED);
    make_singular(&s, true, 0);
    SPOIL(&s.n, s.a, s.b);
    P(gesv)(&s.n, &s.nrhs, SUB(s.a), s.pivots, SUB(s.b), &s.info);
    check_system(&s, "A");
}

static linear_system draw_lu(void) {
    linear_system s = draw_system(true, PIVOTED);
    P(getrf)(&s.m, &s.n, SUB(s.a), s.pivots, &s.info);
    make_singular(&s, false, 0);
    return s;
}

void try_getrs(void) {
    linear_system s = draw_lu();
    const char *op = draw_letter("NTC");
    SPOIL(&s.n, s.a, s.b);
    P(getrs)(op, &s.n, &s.nrhs, SUB(s.a), s.pivots, SUB(s.b), &s.info, LENGTHS);
    check_system(&s, "A");
}

/* Ample, unless that is the illegal argument. */
static int draw_length(const linear_system *s) {
    int length = (s->m + s->n + s->nrhs + 20 * chosen.block) * (2 * chosen.block + 2);
    return chosen.flaw == ILLEGAL && draw(0, 2) == 0 && is_chosen_rank() ? 0 : length;
}

void try_getri(void) {
    linear_system s = draw_lu();
    int length = draw_length(&s);
    void *work = room_for((size_t)length, chosen.type), *iwork = room_for((size_t)length, INTEGER);
    SPOIL(&s.n, s.a);
    P(getri)(&s.n, SUB(s.a), s.pivots, work, &length, iwork, &length, &s.info);
    check_system(&s, "A");
}

static const char *draw_uplo(void) {
    return draw_letter(chosen.flaw == ILLEGAL ? "ULX" : "UL");
}

void try_potrf(void) {
    linear_system s = draw_system(true, DEFINITE);
    const char *uplo = draw_uplo();
    make_singular(&s, false, -draw(0, 1));
    SPOIL(&s.n, s.a);
    P(potrf)(uplo, &s.n, SUB(s.a), &s.info, LENGTHS);
    check_system(&s, uplo);
}

static void try_definite_system(routine *solve) {
    linear_system s = draw_system(true, DEFINITE);
    const char *uplo = draw_uplo();
    make_singular(&s, false, 0);
    SPOIL(&s.n, s.a, s.b);
    solve(uplo, &s.n, &s.nrhs, SUB(s.a), SUB(s.b), &s.info, LENGTHS);
    check_system(&s, uplo);
}

void try_potrs(void) {
    try_definite_system(P(potrs));
}

void try_posv(void) {
    try_definite_system(P(posv));
}

static void try_inverse(bool triangular) {
    linear_system s = draw_system(true, DEFINITE);
    const char *uplo = draw_uplo(), *diagonal = draw_letter("NU");
    make_singular(&s, false, 0);
    SPOIL(&s.n, s.a);
    if (triangular)
        P(trtri)(uplo, diagonal, &s.n, SUB(s.a), &s.info, LENGTHS);
    else
        P(potri)(uplo, &s.n, SUB(s.a), &s.info, LENGTHS);
    check_info(s.info);
    check_array("A", s.a, uplo, CLOSE);
}

void try_potri(void) {
    try_inverse(false);
}

void try_trtri(void) {
    try_inverse(true);
}

void try_trtrs(void) {
    linear_system s = draw_system(true, DEFINITE);
    const char *uplo = draw_uplo(), *op = draw_letter("NTC"), *diagonal = draw_letter("NU");
    make_singular(&s, false, 0);
    SPOIL(&s.n, s.a, s.b);
    P(trtrs)(uplo, op, diagonal, &s.n, &s.nrhs, SUB(s.a), SUB(s.b), &s.info, LENGTHS);
    check_system(&s, "A");
}

void try_geqrf(void) {
    linear_system s = draw_system(false, DEFINITE);
    int length = draw_length(&s);
    void *work = room_for((size_t)length, chosen.type), *tau = room_for((size_t)s.a->held[1], chosen.type);
    make_singular(&s, true, 0);
    SPOIL(&s.n, s.a);
    P(geqrf)(&s.m, &s.n, SUB(s.a), tau, work, &length, &s.info);
    check_system(&s, "A");
    check_numbers("TAU", tau, chosen.type, s.a->held[1]);
    check_numbers("WORK", work, chosen.type, 1);
}

void try_gels(void) {
    linear_system s = draw_system(false, DEFINITE);
    int length = draw_length(&s);
    const char *op = draw_letter(is_complex() ? "NC" : "NT");
    void *work = room_for((size_t)length, chosen.type);
    make_singular(&s, true, 0);
    SPOIL(&s.n, s.a, s.b);
    P(gels)(op, &s.m, &s.n, &s.nrhs, SUB(s.a), SUB(s.b), work, &length, &s.info, LENGTHS);
    check_system(&s, "A");
    check_numbers("WORK", work, chosen.type, 1);
}
