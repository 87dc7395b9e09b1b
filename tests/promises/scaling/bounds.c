/* Traffic and memory per rank fall as they should on q x q ranks. The thresholds are shrunk, so that panels
 * are as small a part of this matrix as they are of a large one.
 *
 * Traffic is the most that any rank sends or receives, in units of n^2 / q entries, and memory the most that
 * it holds, in units of n^2 / q^2. docs/clusters.md derives the bounds. */
#include "core/settings.h"

#include <stdlib.h>

enum { LOCAL_ORDER = 96, BLOCK = 4, MAX_ORDER = 4096 };

static int order;

static void must(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

static dla_matrix *random_square(void) {
    dla_matrix *a;
    must(dla_matrix_create(dla_world(), DLA_F64, order, order,
                           &(dla_layout){.block_rows = BLOCK, .block_cols = BLOCK}, &a));
    must(dla_matrix_fill_random(a, 1));
    return a;
}

static void multiply(dla_matrix *a) {
    dla_matrix *b = random_square();
    dla_matrix *c = random_square();
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, b, 0, c));
    dla_matrix_destroy(b);
    dla_matrix_destroy(c);
}

static void factor(dla_matrix *a, dla_method method) {
    dla_factors *factors;
    if (method == DLA_CHOLESKY)
        must(dla_shift_diagonal(order, a));
    must(dla_factor(a, method, NULL, &factors));
    dla_factors_destroy(factors);
}

static void find_eigenvectors(dla_matrix *a) {
    static double values[MAX_ORDER];
    dla_matrix *vectors = random_square();
    must(dla_eigh(a, values, vectors, NULL, NULL));
    dla_matrix_destroy(vectors);
}

typedef struct bound {
    const char *name, *function;
    void (*run)(dla_matrix *a);
    dla_method method;
    double traffic, memory;
    double whole_vectors; /* traffic that does not fall, in units of n^2 entries */
    int vectors_held;     /* of length n, on every rank */
} bound;

static bool holds(const bound *b) {
    dla_matrix *a = random_square();
    dla_counters_reset();
    if (b->run)
        b->run(a);
    else
        factor(a, b->method);
    dla_matrix_destroy(a);
    dla_counters cost;
    must(dla_counters_get(b->function, &cost));
    double q = dla_grid_rows(dla_world());
    double traffic = b->traffic + q * b->whole_vectors;
    double memory = b->memory + b->vectors_held * q * q / order;
    double whole = (double)order * order * sizeof(double);
    double used[2] = {(double)max64(cost.bytes_sent, cost.bytes_received) / (whole / q),
                      (double)cost.peak_bytes / (whole / q / q)};
    must(dla_grid_max(dla_world(), DLA_SCOPE_ALL, DLA_F64, used, 2));
    if (dla_grid_rank(dla_world()) == 0)
        printf("%-9s traffic %.2f of %.2f, memory %.2f of %.2f\n", b->name, used[0], traffic, used[1],
               memory);
    return used[0] > 0.1 && used[0] < traffic && used[1] >= 1 && used[1] < memory;
}

int main(void) {
    static const bound bounds[] = {
        {"gemm", "dla_gemm", multiply, .traffic = 2, .memory = 4},
        {"LU", "dla_factor", .method = DLA_LU, .traffic = 1.5, .memory = 2},
        {"Cholesky", "dla_factor", .method = DLA_CHOLESKY, .traffic = 1.5, .memory = 2},
        {"QR", "dla_factor", .method = DLA_QR, .traffic = 1.5, .memory = 2},
        {"eigh", "dla_eigh", find_eigenvectors, .traffic = 3, .memory = 4, .whole_vectors = 1.5,
         .vectors_held = 48},
    };
    dlai_tuning.tile_elements = 64;
    dlai_tuning.factor_panel = dlai_tuning.ldl_panel = dlai_tuning.pivoted_qr_panel = BLOCK;
    dlai_tuning.reflector_panel = dlai_tuning.product_panel = dlai_tuning.trsm_panel = BLOCK;
    dlai_tuning.inverse_panel = dlai_tuning.merge_panel = dlai_tuning.mirror_panel = BLOCK;
    dlai_tuning.few_columns = dlai_tuning.band_part_rows = BLOCK;
    dlai_tuning.reduction_panel = 1;
    dlai_tuning.two_stage_order = dlai_tuning.hegst_leaf = 2 * (int64_t)BLOCK;
    dlai_tuning.divide_leaf = 2;
    dlai_tuning.strip_width = 16;
    dlai_tuning.permute_width = BLOCK;
    dlai_tuning.smallest_block = BLOCK;
    must(dla_init(NULL, NULL));
    order = (int)min64(MAX_ORDER, (int64_t)LOCAL_ORDER * dla_grid_rows(dla_world()));
    dla_counters_enable(true);
    bool all_hold = true;
    for (size_t i = 0; i < sizeof bounds / sizeof *bounds; i++)
        all_hold = holds(&bounds[i]) && all_hold;
    must(dla_finalize());
    return all_hold ? EXIT_SUCCESS : EXIT_FAILURE;
}
