#include "routines.h"

routine FOUR(gemm), FOUR(syrk), FOUR(trmm), FOUR(trsm), FOUR(gemr2d), FOUR(getrf), FOUR(getrs);

static void call_with_few_ranks(void) {
    int n = draw_size(), width = chosen.block, zero = 0;
    array *a = make_array(n, n, DEFINITE, at_the_origin()), *c = make_array(n, n, NOISE, at_the_origin());
    void *one = scalar(1), *two = scalar(2);
    if (is_chosen_rank()) {
        P(gemm)("N", "N", &zero, &n, &n, one, SUB(a), SUB(a), two, SUB(c));
        P(gemm)("N", "N", &n, &n, &zero, one, SUB(a), SUB(a), two, SUB(c));
        P(gemm)("N", "N", &n, &n, &n, scalar(0), SUB(a), SUB(a), two, SUB(c));
        P(syrk)("L", "N", &n, &n, scalar(0), SUB(a), two, SUB(c));
        P(gemr2d)(&zero, &n, SUB(a), SUB(c), &chosen.context);
    }
    check_array("a scaled C", c, "A", SAME_BITS);
    if (width > n)
        return;
    if (chosen.me[1] == 0) {
        P(trsm)("R", "U", "N", "N", &n, &width, one, SUB(a), SUB(c));
        P(trmm)("R", "U", "N", "N", &n, &width, two, SUB(a), SUB(c));
    }
    if (chosen.me[0] == 0)
        P(trsm)("L", "L", "N", "N", &width, &n, one, SUB(a), SUB(c));
    check_array("a panel of C", c, "A", CLOSE);
}

/* On one process row, the height of a block does not matter. */
static void multiply_with_unlike_arguments(void) {
    enum { ROWS = 2, BLOCK_ROWS = 4 };
    int n = draw_size();
    array *a = make_array(n, n, NOISE, at_the_origin()), *c = make_array(n, n, NOISE, at_the_origin());
    P(gemm)("N", "N", &n, &n, &n, scalar(1), SUB(a), SUB(a), scalar(2 + chosen.me[1]), SUB(c));
    if (chosen.procs[0] == 1)
        a->descriptor[BLOCK_ROWS] = c->descriptor[BLOCK_ROWS] = a->descriptor[ROWS] + 100 + chosen.me[1];
    P(gemm)("N", "N", &n, &n, &n, scalar(1), SUB(a), SUB(a), scalar(1), SUB(c));
    check_array("a product", c, "A", CLOSE);
}

/* The pivots of a tall matrix point below its square top. */
static void solve_with_top(void) {
    int n = draw_size(), m = 2 * n, info;
    array *a = make_array(m, n, PIVOTED, at_the_origin()), *b = make_array(m, 1, NOISE, at_the_origin());
    int *pivots = room_for((size_t)a->held[0] + (size_t)chosen.block, INTEGER);
    P(getrf)(&m, &n, SUB(a), pivots, &info);
    P(getrs)("N", &n, &(int){1}, SUB(a), pivots, SUB(b), &info, LENGTHS);
    check_array("a solution", b, "A", CLOSE);
}

void try_liberties(void) {
    call_with_few_ranks();
    multiply_with_unlike_arguments();
    solve_with_top();
}
