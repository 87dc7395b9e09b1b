/* Traffic and memory per rank fall as they should on q x q ranks, with the default settings. docs/clusters.md
 * has the bounds and their units. */
#include "traffic.h"

#include <math.h>
#include <stdlib.h>

enum { ORDER = 1152, TILE_BYTES = 10 << 18 };

typedef struct operands {
    dla_matrix *a, *b, *c;
    dla_factors *factors;
    double values[ORDER];
} operands;

typedef struct bound {
    const char *name;
    dla_status (*run)(operands *o, int variant);
    int variant, matrices;
    double traffic;        /* in units of n^2 / q entries */
    double memory, panels; /* in units of n^2 / q^2 entries, and of n / q */
    double messages;       /* for each column */
} bound;

enum { TRANSPOSED = 100, TOURNAMENT };

static dla_status multiply(operands *o, int algorithm) {
    return algorithm == TRANSPOSED
               ? dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, o->a, o->b, 0, o->c)
               : dla_gemm_using((dla_algorithm)algorithm, DLA_NO_TRANS, DLA_NO_TRANS, 1, o->a, o->b, 0, o->c);
}

static dla_status with_triangle(operands *o, int which) {
    return which == 0 ? dla_syrk(DLA_LOWER, DLA_NO_TRANS, 1, o->a, 0, o->b)
                      : (which == 1 ? dla_trmm : dla_trsm)(DLA_LEFT, DLA_LOWER,
                                                           which == 3 ? DLA_TRANS : DLA_NO_TRANS,
                                                           DLA_NON_UNIT, 1, o->a, o->b);
}

static dla_status factor(operands *o, int method) {
    dla_factor_options options = {.tournament = method == TOURNAMENT};
    return dla_factor(o->a, options.tournament ? DLA_LU : (dla_method)method, &options, &o->factors);
}

static dla_status solve(operands *o, int method) {
    must(factor(o, method));
    return dla_solve(o->factors, DLA_NO_TRANS, o->b, o->b);
}

static dla_status invert(operands *o, int method) {
    must(factor(o, method));
    return dla_inverse(o->factors, o->a);
}

static dla_status decompose(operands *o, int singular) {
    return singular ? dla_svd(o->a, o->values, o->b, o->c) : dla_eigh(o->a, o->values, o->b, NULL, NULL);
}

static dla_status find_schur_form(operands *o, int for_conditions) {
    return for_conditions ? dla_eig(o->a, NULL, NULL, NULL, o->values, NULL)
                          : dla_schur(o->a, o->a, o->b, NULL, NULL, NULL);
}

/* The diagonal makes a symmetric matrix definite, but would spare LU its row swaps. */
static bool holds(const bound *b, int n) {
    static operands o;
    dla_matrix **all[] = {&o.a, &o.b, &o.c};
    for (int i = 0; i < 3; i++)
        *all[i] = i < b->matrices ? random_matrix(dla_world(), n, n, 0) : NULL;
    if (b->run == with_triangle || b->variant == DLA_CHOLESKY || b->variant == DLA_CHOLESKY_PIVOTED)
        must(dla_shift_diagonal(n, o.a));
    o.factors = NULL;
    take_traffic(NULL);
    dla_counters_reset();
    must(b->run(&o, b->variant));
    dla_counters cost;
    must(dla_counters_get(NULL, &cost));
    traffic sent = take_traffic(NULL);
    dla_factors_destroy(o.factors);
    for (int i = 0; i < 3; i++)
        dla_matrix_destroy(*all[i]);

    double q = dla_grid_rows(dla_world()), share = pow(n / q, 2) * sizeof(double);
    double moved = sent.one_way / (share * q), held = (double)cost.peak_bytes / share,
           messages = sent.messages / n;
    double most_moved = b->traffic, most_held = b->memory + b->panels * q / n + TILE_BYTES / share;
    must(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, &held, 1));
    bool within =
        moved > 0.1 && moved < most_moved && held >= 1 && held < most_held && messages < b->messages;
    if (dla_grid_rank(dla_world()) == 0)
        printf("%-17s traffic %5.2f of %5.2f, memory %5.2f of %5.2f, messages %5.2f of %5.2f%s\n", b->name,
               moved, most_moved, held, most_held, messages, b->messages, within ? "" : " FAILS");
    return within;
}

int main(void) {
    static const bound bounds[] = {
        {"gemm", multiply, DLA_ALGORITHM_AUTO, 3, 2.1, 3.3, 1024, 0.1},
        {"gemm, transposed", multiply, TRANSPOSED, 3, 2.5, 4.5, 2800, 0.1},
        {"SUMMA", multiply, DLA_ALGORITHM_SUMMA, 3, 2.1, 3.3, 1400, 0.3},
        {"Fox", multiply, DLA_ALGORITHM_FOX, 3, 2.1, 3.3, 1400, 0.3},
        {"replicated", multiply, DLA_ALGORITHM_REPLICATED, 3, 2.5, 16, 0, 0.1},
        {"syrk", with_triangle, 0, 2, 2.5, 3.5, 2800, 0.1},
        {"trmm", with_triangle, 1, 2, 1.6, 2.3, 1400, 0.3},
        {"trsm", with_triangle, 2, 2, 1.6, 2.3, 1400, 0.3},
        {"trsm, transposed", with_triangle, 3, 2, 2.1, 2.3, 1400, 0.3},
        {"LU", factor, DLA_LU, 1, 2.9, 2.3, 1024, 1},
        {"LU, tournament", factor, TOURNAMENT, 1, 2.9, 2.3, 1024, 1},
        {"Cholesky", factor, DLA_CHOLESKY, 1, 2.1, 2.3, 512, 0.4},
        {"QR", factor, DLA_QR, 1, 2.3, 2.3, 512, 0.6},
        {"pivoted Cholesky", factor, DLA_CHOLESKY_PIVOTED, 1, 7, 1.3, 256, 24},
        {"LDL", factor, DLA_LDLT, 1, 7, 1.3, 256, 24},
        {"pivoted QR", factor, DLA_QR_PIVOTED, 1, 2.5, 1.3, 256, 24},
        {"LU and solve", solve, DLA_LU, 2, 6, 3.3, 1400, 1.7},
        {"QR and solve", solve, DLA_QR, 2, 7.5, 3.3, 1400, 1.7},
        {"LU and inverse", invert, DLA_LU, 1, 6, 2.3, 1024, 1.7},
        {"Cholesky, inverse", invert, DLA_CHOLESKY, 1, 3.5, 2.3, 512, 1},
        {"eigh", decompose, 0, 2, 12, 5.5, 1400, 4},
        {"SVD", decompose, 1, 3, 20, 10, 1400, 4},
        {"Schur", find_schur_form, 0, 2, 45, 4, 2200, 16},
        {"eig", find_schur_form, 1, 1, 75, 4, 2200, 24},
    };
    start_counting();
    dla_counters_enable(true);
    bool all_hold = true;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        all_hold = holds(&bounds[i], ORDER) && all_hold;
    must(dla_finalize());
    return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
