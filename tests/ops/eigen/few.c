/* A few eigenpairs: by inverse iteration, of band matrices, and by subspace iteration. */
#include "checks.h"
#include "core/memory.h"
#include "core/settings.h"
#include "support/bands.h"

static request index_request(dla_type type, dense a, int64_t first, int64_t count) {
    return (request){
        {.triangle = draw_triangle(), .subset = DLA_SUBSET_INDEX, .first = first, .count = count},
        first,
        count,
        reference_values(0, a, a),
        THRESHOLD * (double)a.rows * epsilon_of(type) * dense_norm(a),
        1};
}

static void check_request(const dla_matrix *stored, dense a, request r) {
    dla_type type = dla_matrix_type(stored);
    dla_matrix *x = draw(0, 5) ? place_unset(type, a.rows, r.count) : NULL;
    double *values = case_memory(a.rows, sizeof *values);
    int64_t found;
    OK(dla_eigh(stored, values, x, &r.options, &found));
    check_eigenvalues(&r, values, found);
    if (x)
        check_pairs(type, a, values, r.magnitude, values_of(x));
}

/* Chains of eigenvalues that are a few roundoffs apart, or less, are the hardest for inverse iteration. */
TEST(eigen, clusters) {
    SWEEP (24) {
        dla_type type = draw_type();
        int64_t n = draw(8, 150), count = draw(n / 8, n / 4), length = draw(2, n);
        double *values = case_memory(n, sizeof *values), gap = ldexp(DBL_EPSILON, (int)draw(-3, 6));
        for (int64_t i = 0; i < n; i++)
            values[i] = (double)(i - i % length) / (double)n + (sweep_case % 2) + gap * (double)(i % length);
        dense a = draw(0, 2) ? with_spectrum(type, n, n, values, true) : draw_awkward(type, n, n, true);
        request r = index_request(type, a, draw(0, n - count), count);
        check_request(place_triangle(type, a, r.options.triangle), a, r);
    }
}

/* Weakly coupled pairs: hundreds of eigenvalues about 1 and -1, each a roundoff or two from the next. */
BRIEF_TEST(eigen, a_long_chain) {
    enum { N = 900, COUNT = 180 };
    double couplings[N], values[COUNT];
    dla_matrix *a, *x = lay(dla_world(), DLA_F64, NULL, dense_constant(N, COUNT, NAN));
    OK(dla_matrix_create_band(dla_world(), DLA_F64, N, 1, 0, &a));
    keep(a);
    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < N; i++)
            couplings[i] = i % 2 ? 3e-14 * (round + 1) : 1;
        OK(dla_band_scatter_diagonal(a, -1, 0, couplings));
        OK(dla_eigh(a, values, x,
                    &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .first = draw(20, 250), .count = COUNT},
                    NULL));
        dense v = values_of(x);
        for (int64_t j = 0; j < COUNT; j++) {
            double squares = 0;
            for (int64_t i = 0; i < N; i++)
                squares +=
                    pow(creal((i > 0 ? couplings[i - 1] * AT(v, i - 1, j) : 0) +
                              (i + 1 < N ? couplings[i] * AT(v, i + 1, j) : 0) - values[j] * AT(v, i, j)),
                        2);
            CHECK_BELOW(sqrt(squares) / DBL_EPSILON, THRESHOLD);
        }
        CHECK_BELOW(orthogonality(DLA_F64, v, v), 1);
    }
}

/* The other triangle has its own width, and holds NaN. */
TEST(eigen, bands) {
    SWEEP (60) {
        dla_type type = draw_type();
        int64_t n = draw(0, 2) ? draw(30, 120) : draw_size(30), widest = max64(0, n - 1);
        int64_t width = min64(widest, draw(0, 3) ? draw(0, 5) : draw(0, 20)),
                other = min64(widest, draw(0, 3));
        dense a = draw_awkward(type, n, n, true);
        EACH (a, i, j)
            AT(a, i, j) = llabs(i - j) > width ? 0 : AT(a, i, j);
        int64_t count = draw(0, n / 4);
        request r = draw(0, 1) ? index_request(type, a, draw(0, n - count), count)
                               : draw_request(type, reference_values(0, a, a), n, dense_norm(a),
                                              draw_magnitude(type));
        bool lower = r.options.triangle == DLA_LOWER;
        band_sample s = {type, lower ? width : other, lower ? other : width,
                         dense_rounded(type, dense_scaled(r.magnitude, a))};
        EACH (a, i, j)
            if (lower ? j > i : i > j)
                AT(s.values, i, j) = llabs(i - j) <= other ? NAN : 0;
        check_request(place_band(NULL, s), a, r);
    }
}

static int stencil(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *data,
                   int64_t ld) {
    const int64_t *reach = context;
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            ((double *)data)[i + j * ld] = row + i == col + j                   ? 2
                                           : llabs(row + i - col - j) == *reach ? -1
                                                                                : 0;
    return 0;
}

/* As many chains as the stencil reaches, so each value is that many times there. By default the stored
 * triangle is read. */
BRIEF_TEST(eigen, bands_are_not_made_dense) {
    for (int64_t reach = 1; reach <= 2; reach++) {
        int64_t n = reach == 1 ? 60000 : 3000;
        dla_matrix *a, *x = lay(dla_world(), DLA_F64, NULL, dense_constant(n, 4, NAN));
        OK(dla_matrix_create_band(dla_world(), DLA_F64, n, reach % 2, reach / 2 * 2, &a));
        OK(dla_matrix_fill(keep(a), stencil, &reach));
        double values[4];
        int64_t held = dlai_bytes_held();
        dlai_take_peak_bytes();
        OK(dla_eigh(a, values, x, &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .count = 4}, NULL));
        CHECK_BELOW((double)(dlai_take_peak_bytes() - held), 600.0 * (double)n + (12 << 20));
        for (int64_t i = 0; i < 4; i++) {
            int64_t mode = i / reach + 1, length = n / reach;
            CHECK_BELOW(fabs(values[i] - pow(2 * sin(M_PI / 2 * (double)mode / (double)(length + 1)), 2)),
                        1e-13);
        }
        CHECK_BELOW(orthogonality(DLA_F64, values_of(x), values_of(x)), 1);
    }
}

static double worst_residual(dense a, dense b, const double *values, dense x) {
    dense r = dense_sum(1, dense_product(a, x), -1, dense_product(b, dense_weighted(x, values, 1)));
    double worst = 0;
    for (int64_t j = 0; j < r.cols; j++) {
        dense column = dense_part(r, 0, j, r.rows, 1);
        double length = sqrt(creal(AT(dense_product(dense_op(DLA_CONJ_TRANS, column), column), 0, 0)));
        worst = length <= worst ? worst : isnan(worst) ? worst : length;
    }
    return worst;
}

/* Whatever the guesses are, and whether or not the iteration has served. */
TEST(eigen, iteration) {
    SWEEP (16) {
        dla_type type = draw_type();
        int64_t n = draw(60, 110), count = draw(1, 4), found;
        double magnitude = draw_magnitude(type), tolerance = pow(epsilon_of(type), (double)draw(3, 10) / 8);
        dense a = draw_awkward(type, n, n, true),
              guesses = dense_scaled((double)draw(0, 2) * magnitude, dense_random(type, n, count));
        request r = index_request(type, a, draw(0, 1) * (n - count), count);
        r.magnitude = magnitude;
        r.margin += tolerance * dense_norm(a);
        r.options.iteration_tolerance = tolerance;
        r.options.guesses = draw(0, count);
        dla_matrix *x = place(NULL, type, dense_rounded(type, guesses));
        double *values = case_memory(count, sizeof *values);
        OK(dla_eigh(place_triangle(type, dense_rounded(type, dense_scaled(magnitude, a)), r.options.triangle),
                    values, x, &r.options, &found));
        check_eigenvalues(&r, values, found);
        for (int64_t i = 0; i < count; i++)
            values[i] /= magnitude;
        CHECK(worst_residual(a, dense_identity(n), values, values_of(x)) <= r.margin);
        CHECK_BELOW(orthogonality(type, values_of(x), values_of(x)), THRESHOLD);
    }
}

/* The direct method would take the same flops with guesses as without. */
BRIEF_TEST(eigen, iteration_from_the_last_vectors) {
    enum { N = 160, COUNT = 4 };
    double spectrum[N], values[COUNT + 1], cold = 0;
    for (int i = 0; i < N; i++)
        spectrum[i] = i <= COUNT ? i - 10 : i / (double)N;
    dense a = with_spectrum(DLA_C128, N, N, spectrum, true), b = dense_identity(N);
    for (int i = 0; i < N; i++)
        AT(b, i, i) = 1 + 0.1 * sin(i);
    dla_matrix *x = place_unset(DLA_C128, N, COUNT + 1), *metric = place(NULL, DLA_C128, b),
               *stored = place(NULL, DLA_C128, a);
    const double *expected = reference_values(1, a, b);
    dla_eigh_options options = {.subset = DLA_SUBSET_INDEX, .count = COUNT, .iteration_tolerance = 1e-12};
    for (; options.guesses <= COUNT; options.guesses += COUNT) {
        take_flops();
        OK(dla_eigh_generalized(DLA_FORM_AX_LBX, stored, metric, values, x, &options, NULL));
        double flops = take_flops();
        CHECK(options.guesses == 0 || flops < cold);
        cold = flops;
        CHECK_BELOW(worst_residual(a, b, values, dense_part(values_of(x), 0, 0, N, COUNT)), 2e-11);
    }

    /* Levels have crossed: the guesses are exact eigenvectors, but the lowest is not among them. */
    OK(dla_eigh_generalized(DLA_FORM_AX_LBX, stored, metric, values, x,
                            &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .first = 1, .count = COUNT},
                            NULL));
    options.guesses = COUNT;
    OK(dla_eigh_generalized(DLA_FORM_AX_LBX, stored, metric, values, x, &options, NULL));
    for (int i = 0; i < COUNT; i++)
        CHECK_BELOW(fabs(values[i] - expected[i]), 1e-10);

    OK(dla_matrix_set(x, 7, 1, NAN));
    FAILS(dla_eigh(stored, values, x, &options, NULL), DLA_ERR_NOT_FINITE, "of vectors");
    options.guesses = 0;
    SURVIVES_ALLOCATION_FAILURES(dla_eigh(stored, values, x, &options, NULL));
}

/* More levels cross than the iteration has spare vectors, at any scale. */
BRIEF_TEST(eigen, many_levels_cross) {
    enum { N = 300, COUNT = 20 };
    for (int round = 0; round < 4; round++) {
        double scale = round % 2 ? 0x1p-700 : 1, values[COUNT];
        bool singular = round >= 2;
        dense a = dense_constant(N, N, 0);
        for (int64_t i = 0; i < N; i++)
            AT(a, i, i) = scale * (i >= N - COUNT ? 3
                                   : i < COUNT    ? 2 - (double)i / COUNT
                                                  : 0.1 * (double)i / N);
        dla_matrix *stored = lay(dla_world(), DLA_F64, NULL, a);
        dla_matrix *x = lay(dla_world(), DLA_F64, NULL,
                            dense_part(dense_identity(N), 0, 0, singular ? COUNT : N, singular ? N : COUNT));
        dla_eigh_options options = {.subset = DLA_SUBSET_INDEX,
                                    .first = N - COUNT,
                                    .count = COUNT,
                                    .iteration_tolerance = 1e-8,
                                    .guesses = COUNT};
        OK(singular ? dla_svd_largest(stored, COUNT, values, NULL, x,
                                      &(dla_svd_options){.iteration_tolerance = 1e-8, .guesses = COUNT})
                    : dla_eigh(stored, values, x, &options, NULL));
        for (int i = 0; i < COUNT; i++)
            CHECK_BELOW(fabs(values[i] / scale - 3), 1e-7);
    }
}
