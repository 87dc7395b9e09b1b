#include "routines.h"

routine FOUR(gemm), FOUR(syrk), COMPLEX(herk), FOUR(trmm), FOUR(trsm), FOUR(gemr2d), FOUR(symm),
    COMPLEX(hemm), FOUR(syr2k), COMPLEX(her2k), FOUR(geadd), REAL(tran), COMPLEX(tranu), COMPLEX(tranc);
void Cblacs_get(int context, int what, int *value);
void Cblacs_gridinit(int *context, const char *order, int rows, int cols);
void Cblacs_gridinfo(int context, int *rows, int *cols, int *row, int *col);
void Cblacs_gridexit(int context);

static void *draw_scalar(int zeros) {
    int pick = draw(1, 10);
    return scalar(pick <= zeros ? 0 : pick > 7 ? 1 : -0.5 + 0.25 * I);
}

static void *draw_alpha(void) {
    return draw_scalar(chosen.flaw != FLAWLESS);
}

static array *make_input(const char *op, int rows, int cols) {
    return make_array(*op == 'N' ? rows : cols, *op == 'N' ? cols : rows, NOISE, anywhere());
}

/* Another submatrix of the same array, a little further on. */
static array *overlapping(const array *a) {
    array *other = room_for(sizeof *other, INTEGER);
    int shift = draw(0, 2);
    *other = *a;
    other->col += shift;
    other->at.skipped[1] += shift;
    return other;
}

static bool draws_overlap(void) {
    return chosen.flaw == OVERLAPPING && draw(0, 1);
}

void try_gemm(void) {
    bool overlap = draws_overlap();
    int m = draw_size(), n = overlap ? m : draw_size(), k = overlap ? m : draw_size();
    const char *op_a = draw_letter("NTC"), *op_b = draw_letter("NTC");
    array *a = make_input(op_a, m, k), *b = make_input(op_b, k, n);
    array *c = overlap ? overlapping(a) : make_array(m, n, NOISE, anywhere());
    void *alpha = draw_alpha(), *beta = draw_scalar(3);
    SPOIL(NULL, a, b, c);
    P(gemm)(op_a, op_b, &m, &n, &k, alpha, SUB(a), SUB(b), beta, SUB(c));
    check_array("B", b, "A", SAME_BITS);
    check_array("C", c, "A", CLOSE);
}

static void try_rank_k(routine *update, const char *ops) {
    bool overlap = draws_overlap();
    int n = draw_size(), k = overlap ? n : draw_size();
    const char *uplo = draw_letter("UL"), *op = draw_letter(is_complex() ? ops : "NTC");
    array *a = make_input(op, n, k), *c = overlap ? overlapping(a) : make_array(n, n, NOISE, anywhere());
    void *alpha = draw_alpha(), *beta = draw_scalar(3);
    SPOIL(NULL, a, c);
    update(uplo, op, &n, &k, alpha, SUB(a), beta, SUB(c));
    check_array("C", c, uplo, CLOSE);
}

void try_syrk(void) {
    try_rank_k(P(syrk), "NT");
}

void try_herk(void) {
    try_rank_k(EITHER(syrk, herk), "NC");
}

static void try_rank_2k(routine *update, const char *ops) {
    bool overlap = draws_overlap();
    int n = draw_size(), k = overlap ? n : draw_size();
    const char *uplo = draw_letter("UL"), *op = draw_letter(is_complex() ? ops : "NTC");
    array *a = make_input(op, n, k), *b = draw(0, 3) ? make_input(op, n, k) : a;
    array *c = overlap ? overlapping(b) : make_array(n, n, NOISE, anywhere());
    void *alpha = draw_alpha(), *beta = draw_scalar(3);
    SPOIL(NULL, a, b, c);
    update(uplo, op, &n, &k, alpha, SUB(a), SUB(b), beta, SUB(c));
    check_array("C", c, uplo, CLOSE);
}

void try_syr2k(void) {
    try_rank_2k(P(syr2k), "NT");
}

void try_her2k(void) {
    try_rank_2k(EITHER(syr2k, her2k), "NC");
}

/* With large operands that overlap, ScaLAPACK's own result changes from run to run. */
static void try_symmetric(routine *multiply) {
    bool overlap = draws_overlap() && chosen.most_size < 100;
    int m = draw_size(), n = draw_size();
    const char *side = draw_letter("LR"), *uplo = draw_letter("UL");
    int order = *side == 'L' ? m : n;
    array *a = make_array(order, order, NOISE, anywhere()), *b = make_array(m, n, NOISE, anywhere());
    array *c = overlap ? overlapping(b) : make_array(m, n, NOISE, anywhere());
    void *alpha = draw_alpha(), *beta = draw_scalar(3);
    SPOIL(NULL, a, b, c);
    multiply(side, uplo, &m, &n, alpha, SUB(a), SUB(b), beta, SUB(c));
    check_array("A", a, "A", SAME_BITS);
    check_array("C", c, "A", CLOSE);
}

void try_symm(void) {
    try_symmetric(P(symm));
}

void try_hemm(void) {
    try_symmetric(EITHER(symm, hemm));
}

static void try_sum(const char *op, routine *transpose) {
    bool overlap = draws_overlap();
    int m = draw_size(), n = overlap ? m : draw_size();
    array *a = make_input(op, m, n), *c = overlap ? overlapping(a) : make_array(m, n, NOISE, anywhere());
    void *alpha = draw_alpha(), *beta = draw_scalar(3);
    SPOIL(NULL, a, c);
    if (transpose)
        transpose(&m, &n, alpha, SUB(a), beta, SUB(c));
    else
        P(geadd)(op, &m, &n, alpha, SUB(a), beta, SUB(c));
    check_array("C", c, "A", CLOSE);
}

void try_geadd(void) {
    try_sum(draw_letter("NTC"), NULL);
}

void try_tran(void) {
    try_sum("T", draw(0, 1) ? EITHER(tran, tranu) : EITHER(tran, tranc));
}

static void try_triangular(routine *apply) {
    bool overlap = draws_overlap();
    int m = draw_size(), n = overlap ? m : draw_size();
    const char *side = draw_letter("LR"), *uplo = draw_letter("UL"), *op = draw_letter("NTC");
    const char *diagonal = draw_letter("NU");
    int order = *side == 'L' ? m : n, zero = draw(0, order - 1);
    array *a = make_array(order, order, DEFINITE, anywhere());
    array *b = overlap ? overlapping(a) : make_array(m, n, NOISE, anywhere());
    void *alpha = draw_alpha();
    if (chosen.flaw == SINGULAR)
        set_entries(a, zero, zero, 0);
    SPOIL(NULL, a, b);
    apply(side, uplo, op, diagonal, &m, &n, alpha, SUB(a), SUB(b));
    check_array("A", a, "A", overlap ? CLOSE : SAME_BITS);
    check_array("B", b, "A", CLOSE);
}

void try_trmm(void) {
    try_triangular(P(trmm));
}

void try_trsm(void) {
    try_triangular(P(trsm));
}

/* One of the matrices may lie in a smaller context. */
void try_gemr2d(void) {
    enum { CONTEXT_OF_SYSTEM = 10 };
    bool overlap = draws_overlap(), backward = draw(0, 1);
    int m = draw_size(), n = draw_size(), context = chosen.context, inner;
    array *a = make_array(m, n, NOISE, anywhere());
    setting outer = chosen;
    int rows = draw(1, outer.procs[1]), cols = draw(1, outer.procs[0]);
    Cblacs_get(context, CONTEXT_OF_SYSTEM, &inner);
    Cblacs_gridinit(&inner, draw_letter("RC"), rows, cols);
    if (!overlap) {
        chosen.context = inner;
        Cblacs_gridinfo(inner, &chosen.procs[0], &chosen.procs[1], &chosen.me[0], &chosen.me[1]);
        chosen.procs[0] = rows, chosen.procs[1] = cols;
    }
    array *b = overlap ? overlapping(a) : make_array(m, n, NOISE, anywhere());
    setting other = chosen;
    chosen = outer;
    SPOIL(NULL, a);
    P(gemr2d)(&m, &n, SUB(backward ? b : a), SUB(backward ? a : b), &context);
    check_array("A", a, "A", SAME_BITS);
    chosen = other;
    check_array("B", b, "A", SAME_BITS);
    if (inner >= 0)
        Cblacs_gridexit(inner);
}
