/* A self-consistent tight-binding chain with an impurity. Two groups of ranks work at once, a k-point each:
 * they factor the overlap S once, and then solve H c = E S c and form the density matrix until the charges
 * settle. */
#include <complex.h>
#include <dla/dla.h>
#include <math.h>
#include <stdlib.h>

enum { SITES = 160, FILLED = SITES / 2, K_POINTS = 2, MOST_ITERATIONS = 60 };

static const double HOPPING = -1, OVERLAP = 0.1, REPULSION = 1, MIXING = 0.7, SETTLED = 1e-8;

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

/* A periodic chain's matrix: the bond that closes the ring carries the Bloch phase. */
typedef struct chain {
    double diagonal[SITES], bond;
    dla_scalar phase;
} chain;

static int fill_chain(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                      int64_t ld) {
    const chain *c = context;
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++) {
            int64_t apart = row + i - (col + j);
            dla_scalar link = llabs(apart) == 1     ? 1
                              : apart == SITES - 1  ? c->phase
                              : -apart == SITES - 1 ? conj(c->phase)
                                                    : 0;
            ((dla_scalar *)block)[i + j * ld] = apart == 0 ? c->diagonal[row + i] : c->bond * link;
        }
    }
    return 0;
}

typedef struct k_point {
    dla_scalar phase;
    dla_matrix *h, *s, *orbitals, *density, *populations;
    dla_vector *diagonal;
    dla_factors *overlap;
} k_point;

static void set_up(k_point *k, dla_grid *group, int index) {
    k->phase = cexp(I * acos(-1) * (index + 0.5) / K_POINTS);
    dla_matrix **squares[] = {&k->h, &k->s, &k->density, &k->populations};
    for (int i = 0; i < 4; i++)
        check(dla_matrix_create(group, DLA_C128, SITES, SITES, NULL, squares[i]));
    check(dla_matrix_create(group, DLA_C128, SITES, FILLED, NULL, &k->orbitals));
    check(dla_vector_create(group, DLA_C128, SITES, NULL, &k->diagonal));
    chain overlap = {.bond = OVERLAP, .phase = k->phase};
    for (int i = 0; i < SITES; i++)
        overlap.diagonal[i] = 1;
    check(dla_matrix_fill(k->s, fill_chain, &overlap));
    dla_matrix *factored;
    check(dla_matrix_create_like(k->s, DLA_DEFAULT_TYPE, &factored));
    check(dla_redistribute(k->s, factored));
    check(dla_factor(factored, DLA_CHOLESKY, NULL, &k->overlap));
    dla_matrix_destroy(factored);
}

static void tear_down(k_point *k) {
    dla_matrix *matrices[] = {k->h, k->s, k->orbitals, k->density, k->populations};
    for (int i = 0; i < 5; i++)
        dla_matrix_destroy(matrices[i]);
    dla_vector_destroy(k->diagonal);
    dla_factors_destroy(k->overlap);
}

/* What is averaged over the k-points. The two energies should agree. */
typedef struct averages {
    double charges[SITES], band_energy, trace_energy;
} averages;

static void add_k_point(k_point *k, const double *charges, averages *sum) {
    chain hamiltonian = {.bond = HOPPING, .phase = k->phase};
    for (int i = 0; i < SITES; i++)
        hamiltonian.diagonal[i] = (i % 2 ? 1 : -1) - (i == SITES / 2) + REPULSION * (charges[i] - 0.5);
    check(dla_matrix_fill(k->h, fill_chain, &hamiltonian));
    double levels[FILLED];
    dla_eigh_options lowest = {.subset = DLA_SUBSET_INDEX, .count = FILLED};
    check(dla_eigh_factored(DLA_FORM_AX_LBX, k->h, k->overlap, levels, k->orbitals, &lowest, NULL));

    /* The density matrix is P = C C^H, and Mulliken's charges are the diagonal of P S. */
    dla_scalar populations[SITES], energy;
    check(dla_gemm(DLA_NO_TRANS, DLA_CONJ_TRANS, 1, k->orbitals, k->orbitals, 0, k->density));
    check(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, k->density, k->s, 0, k->populations));
    check(dla_matrix_get_diagonal(k->populations, k->diagonal));
    check(dla_matrix_gather(dla_vector_matrix(k->diagonal), DLA_ALL_RANKS, populations, SITES));
    check(dla_inner_product(k->density, k->h, &energy));
    double weight = 1.0 / K_POINTS / dla_grid_size(dla_matrix_grid(k->h)); /* each of its ranks adds this */
    for (int i = 0; i < SITES; i++)
        sum->charges[i] += weight * creal(populations[i]);
    for (int i = 0; i < FILLED; i++)
        sum->band_energy += weight * levels[i];
    sum->trace_energy += weight * creal(energy);
}

/* Returns the largest change of a charge. */
static double iterate(k_point *points, int count, double *charges, averages *sum) {
    *sum = (averages){0};
    for (int i = 0; i < count; i++)
        add_k_point(&points[i], charges, sum);
    check(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_F64, sum, sizeof *sum / sizeof(double)));
    double change = 0;
    for (int i = 0; i < SITES; i++) {
        change = fmax(change, fabs(sum->charges[i] - charges[i]));
        charges[i] += MIXING * (sum->charges[i] - charges[i]);
    }
    return change;
}

int main(int argc, char **argv) {
    check(dla_init(&argc, &argv));
    int groups = dla_grid_size(dla_world()) > 1 ? K_POINTS : 1;
    int color = dla_grid_rank(dla_world()) % groups;
    dla_grid *group;
    check(dla_grid_split(dla_world(), color, &group));
    k_point points[K_POINTS];
    int count = K_POINTS / groups;
    for (int i = 0; i < count; i++)
        set_up(&points[i], group, color + i);

    double charges[SITES];
    for (int i = 0; i < SITES; i++)
        charges[i] = 0.5;
    averages sum;
    int iterations = 1;
    while (iterate(points, count, charges, &sum) > SETTLED && iterations < MOST_ITERATIONS)
        iterations++;
    double electrons = 0;
    for (int i = 0; i < SITES; i++)
        electrons += sum.charges[i];

    if (dla_grid_rank(dla_world()) == 0)
        printf("%d group(s), %d iterations: band energy %.8f, %.8f electrons, %.6f on the impurity\n", groups,
               iterations, sum.band_energy, electrons, charges[SITES / 2]);
    for (int i = 0; i < count; i++)
        tear_down(&points[i]);
    dla_grid_destroy(group);
    check(dla_finalize());
    int consistent = fabs(electrons - FILLED) < 1e-9 && fabs(sum.band_energy - sum.trace_energy) < 1e-9;
    return iterations < MOST_ITERATIONS && consistent ? EXIT_SUCCESS : EXIT_FAILURE;
}
