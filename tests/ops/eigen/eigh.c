#include "checks.h"
#include "core/settings.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

static void check_standard(dla_type type, dense a, double magnitude) {
    int64_t n = a.rows;
    request r = draw_request(type, reference_values(0, a, a), n, dense_norm(a), magnitude);
    dla_matrix *stored =
        place_triangle(type, dense_rounded(type, dense_scaled(magnitude, a)), r.options.triangle);
    dense before = values_of(stored);
    dla_matrix *vectors = draw(0, 3) == 0   ? NULL
                          : draw(0, 3) == 0 ? stored
                                            : place_unset(type, n, r.count + draw(0, 1));
    double *values = case_memory(r.count, sizeof *values);
    int64_t found;
    OK(dla_eigh(stored, values, vectors, &r.options, &found));
    check_eigenvalues(&r, values, found);
    CHECK(vectors == stored || dense_equal(values_of(stored), before));
    if (!vectors)
        return;
    dense x = values_of(vectors);
    check_pairs(type, a, values, magnitude, dense_part(x, 0, 0, n, found));
    dense untouched = vectors == stored ? before : dense_rounded(type, dense_constant(n, x.cols, NAN));
    CHECK(dense_equal(dense_part(x, 0, found, n, x.cols - found),
                      dense_part(untouched, 0, found, n, x.cols - found)));
}

TEST(eigen, sweep) {
    SWEEP (120) {
        dla_type type = draw_type();
        int64_t n = draw(0, 11) ? draw_size(50) : draw(100, 170);
        check_standard(type, draw_awkward(type, n, n, true), draw_magnitude(type));
    }
}

/* Small integers lose nothing when they are scaled below the normal numbers. */
BRIEF_TEST(eigen, subnormal_entries) {
    SWEEP (8) {
        dla_type type = draw_type();
        int64_t n = draw(2, 40);
        dense a = dense_constant(n, n, 0);
        EACH (a, i, j)
            AT(a, i, j) = (double)((i * j + i + j) % 7 - 3);
        /* The eigenvalues are doubles, so those must still be nearly normal. */
        check_standard(type, a, type_is_single(type) ? 0x1p-147 : 0x1p-1025);
    }
}

/* Large enough for two stages, with the default band too. */
TEST(eigen, values_alone) {
    SWEEP (16) {
        dla_type type = draw_type();

        int64_t n = dlai_tuning.smallest_block > 3 ? draw(128, 170) : draw(24, 50);
        dense a = draw_awkward(type, n, n, true);
        request r = draw_request(type, reference_values(0, a, a), n, dense_norm(a), 1);
        double *values = case_memory(n, sizeof *values);
        int64_t found;
        OK(dla_eigh(place_triangle(type, a, r.options.triangle), values, NULL, &r.options, &found));
        check_eigenvalues(&r, values, found);
    }
}

TEST(eigen, generalized) {
    SWEEP (50) {
        dla_type type = draw_type();
        int64_t n = draw_size(draw(0, 9) ? 40 : 140);
        dla_eigh_form form = (dla_eigh_form)draw(1, 3);
        dense a = draw_awkward(type, n, n, true);
        dense b = draw_definite(type, n);
        request r =
            draw_request(type, reference_values((int)form, a, b), n, dense_norm(a) * dense_norm(b), 1);
        bool factored = draw(0, 1);
        dla_factor_options how = {.triangle = factored ? draw_triangle() : r.options.triangle};
        dla_matrix *stored_a = place_triangle(type, a, r.options.triangle);
        dla_matrix *stored_b = place_triangle(type, b, how.triangle);
        dla_factors *factors = NULL;
        if (factored)
            OK(dla_factor(stored_b, DLA_CHOLESKY, &how, &factors));
        keep_factors(factors);
        dense before = values_of(stored_b);
        dla_matrix *vectors = draw(0, 4) ? place_unset(type, n, r.count) : NULL;
        double *values = case_memory(r.count, sizeof *values);
        int64_t found;
        OK(factored ? dla_eigh_factored(form, stored_a, factors, values, vectors, &r.options, &found)
                    : dla_eigh_generalized(form, stored_a, stored_b, values, vectors, &r.options, &found));
        check_eigenvalues(&r, values, found);
        CHECK(dense_equal(values_of(stored_b), before));
        if (vectors)
            check_generalized_pairs(type, (int)form, a, b, values, values_of(vectors));
    }
}

static int scaled_square(void *context, int64_t count, const double *values, dla_scalar *results) {
    for (int64_t i = 0; i < count; i++)
        results[i] = *(dla_scalar *)context * values[i] * values[i];
    return creal(*(dla_scalar *)context) == 7 && world_rank() == world_size() - 1;
}

static int inverse_root(void *context, int64_t count, const double *values, dla_scalar *results) {
    *(int64_t *)context = count;
    for (int64_t i = 0; i < count; i++)
        results[i] = 1 / sqrt(values[i]);
    return 0;
}

/* With S's zero eigenvalues dropped, X = S^-1/2 makes X S X the projector on S's range. */
static void check_inverse_root(dla_type type, int64_t n) {
    int64_t rank = draw(0, n);
    dense root = dense_sum(1, dense_part(dense_identity(n), 0, 0, n, rank), 0.1 / sqrt((double)n + 1),
                           dense_random(type, n, rank));
    dense s = dense_rounded(type, dense_product(root, dense_op(DLA_CONJ_TRANS, root)));
    dla_matrix *stored = place(NULL, type, s);
    int64_t kept = -1;
    OK(dla_eigh_function(
        stored, inverse_root, &kept, stored,
        &(dla_eigh_options){.subset = DLA_SUBSET_INTERVAL, .lower = 1e-3, .upper = INFINITY}));
    dense x = values_of(stored);
    CHECK(kept == rank && dense_equal(x, dense_op(DLA_CONJ_TRANS, x)));
    dense projected = dense_product(dense_product(x, dense_product(s, x)), root);
    CHECK_BELOW(scaled_error(type, projected, root, (double)n * dense_norm(root)), THRESHOLD);
}

TEST(eigen, functions) {
    SWEEP (16) {
        dla_type type = draw_type();
        int64_t n = draw_size(40);
        dense a = draw_awkward(type, n, n, true);
        dla_eigh_options options = {.triangle = draw_triangle()};
        dla_scalar factor = type_is_complex(type) && draw(0, 1) ? I : -1;
        dla_matrix *result = place_unset(type, n, n);
        OK(dla_eigh_function(place_triangle(type, a, options.triangle), scaled_square, &factor, result,
                             &options));
        dense square = dense_product(a, a);
        CHECK_BELOW(scaled_error(type, values_of(result), dense_sum(factor, square, 0, square),
                                 (double)n * (pow(dense_norm(a), 2) + 1e-30)),
                    THRESHOLD);
        check_inverse_root(type, n);
    }
}

static void check_bad_options(dla_matrix *a, dla_matrix *x, double *values) {
    const struct {
        dla_eigh_options options;
        const char *words;
    } cases[] = {{{.subset = DLA_SUBSET_INDEX, .first = 5, .count = 8}, "not among"},
                 {{.subset = DLA_SUBSET_INDEX, .first = -1}, "not among"},
                 {{.subset = DLA_SUBSET_INTERVAL, .lower = NAN}, "not in order"},
                 {{.count = 3}, "DLA_SUBSET_INDEX"},
                 {{.upper = 3}, "DLA_SUBSET_INTERVAL"},
                 {{.triangle = (dla_triangle)1}, "triangle"},
                 {{.iteration_tolerance = -1}, "iteration_tolerance"},
                 {{.iteration_tolerance = NAN}, "iteration_tolerance"},
                 {{.guesses = 2}, "iteration_tolerance is not"},
                 {{.iteration_tolerance = 1e-6, .guesses = 13}, "holds 12"},
                 {{.overlap_tolerance = 1}, "below 1"},
                 {{.overlap_tolerance = 1e-6}, "DLA_FORM_AX_LBX"},
                 {{.reserved = {1}}, "reserved"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        FAILS(dla_eigh(a, values, x, &cases[i].options, NULL), DLA_ERR_ARGUMENT, cases[i].words);
    FAILS(dla_eigh(a, NULL, x, NULL, NULL), DLA_ERR_ARGUMENT, "values");
    FAILS(dla_eigh(place_unset(DLA_F64, 3, 4), values, NULL, NULL, NULL), DLA_ERR_ARGUMENT, "square");
    FAILS(dla_eigh(a, values, place_unset(DLA_F64, 11, 12), NULL, NULL), DLA_ERR_ARGUMENT, "vectors");
    FAILS(dla_eigh_generalized((dla_eigh_form)0, a, a, values, x, NULL, NULL), DLA_ERR_ARGUMENT, "form");
    if (world_size() > 1)
        FAILS(dla_eigh(a, values, world_rank() ? x : NULL, NULL, NULL), DLA_ERR_ARGUMENT, "dla_eigh");
}

static void check_bad_factors(dla_matrix *a, dla_matrix *x, double *values) {
    dla_matrix *b = place(NULL, DLA_F64, dense_identity(12));
    dla_factors *factors;
    OK(dla_factor(b, DLA_LU, NULL, &factors));
    FAILS(dla_eigh_factored(1, a, keep_factors(factors), values, x, NULL, NULL), DLA_ERR_ARGUMENT,
          "DLA_CHOLESKY");
    OK(dla_factor(b, DLA_CHOLESKY, NULL, &factors));
    FAILS(dla_eigh_factored(1, a, keep_factors(factors), values, b, NULL, NULL), DLA_ERR_ARGUMENT,
          "overlaps");
    OK(dla_matrix_set(b, 7, 7, -1));
    FAILS(dla_eigh_factored(1, a, factors, values, x, NULL, NULL), DLA_ERR_STALE, "written");
    FAILS(dla_eigh_generalized(1, a, b, values, x, NULL, NULL), DLA_ERR_NOT_DEFINITE, "b: ");
    CHECK(dla_error_col() == 7);
    OK(dla_matrix_set(b, 2, 9, INFINITY));
    dla_eigh_options upper = {.triangle = DLA_UPPER};
    FAILS(dla_eigh_generalized(1, a, b, values, x, &upper, NULL), DLA_ERR_NOT_FINITE, "of b");
    FAILS(dla_eigh(b, values, x, &upper, NULL), DLA_ERR_NOT_FINITE, "of a");
    CHECK(dla_error_row() == 2 && dla_error_col() == 9);
}

BRIEF_TEST(eigen, refusals) {
    dense steps = dense_identity(12);
    for (int64_t i = 0; i < 12; i++)
        AT(steps, i, i) = (double)(11 - i);
    dla_matrix *a = place(NULL, DLA_F64, steps);
    dla_matrix *x = place(NULL, DLA_F64, steps);
    double values[12];
    int64_t found;
    check_bad_options(a, x, values);
    check_bad_factors(a, x, values);
    dla_eigh_options interval = {.subset = DLA_SUBSET_INTERVAL, .lower = 0, .upper = 4};
    FAILS(dla_eigh(a, values, place_unset(DLA_F64, 12, 3), &interval, &found), DLA_ERR_ARGUMENT, "3 columns");
    CHECK(found == 4);
    OK(dla_eigh(a, values, NULL, &interval, &found));
    CHECK(found == 4 && values[0] == 1 && values[3] == 4);
    FAILS(dla_eigh_function(a, scaled_square, &(dla_scalar){7}, x, NULL), DLA_ERR_CALLBACK, "reported");
    FAILS(dla_eigh_function(a, scaled_square, &(dla_scalar){I}, x, NULL), DLA_ERR_CALLBACK, "imaginary");
    FAILS(dla_eigh_function(a, inverse_root, &found, x, NULL), DLA_ERR_CALLBACK, "not finite");
    CHECK(dense_equal(values_of(x), steps));
    OK(dla_matrix_fill_constant(a, 1e308));
    FAILS(dla_eigh(a, values, x, NULL, NULL), DLA_ERR_RANGE, "overflows");
}

BRIEF_TEST(eigen, memory) {
    SWEEP (2) {
        dense values = draw_awkward(DLA_C128, 14, 14, true);
        dla_matrix *a = place(NULL, DLA_C128, values);
        dla_matrix *b = place(NULL, DLA_C128, dense_identity(14));
        double lambda[14];
        dla_eigh_options everything = {.subset = DLA_SUBSET_INTERVAL, .lower = -INFINITY, .upper = INFINITY};
        SURVIVES_ALLOCATION_FAILURES(dla_eigh(a, lambda, NULL, NULL, NULL));
        SURVIVES_ALLOCATION_FAILURES(dla_eigh_function(b, scaled_square, &(dla_scalar){1}, b, NULL));
        SURVIVES_ALLOCATION_FAILURES(dla_eigh_generalized(1, a, b, lambda, a, &everything, NULL));
        check_pairs(DLA_C128, values, lambda, 1, values_of(a));
    }
}

static dla_matrix *like(const dla_matrix *a) {
    dla_matrix *made;
    OK(dla_matrix_create_like(a, DLA_DEFAULT_TYPE, &made));
    return keep(made);
}

/* By distributed products, for speed. Returns the eigenvalues. */
static double *check_large(const dla_matrix *a, double *margin) {
    int64_t n = dla_matrix_rows(a);
    double *values = case_memory(n, sizeof *values);
    dla_matrix *x = like(a);
    dla_matrix *error = like(a);
    OK(dla_eigh(a, values, x, NULL, NULL));
    double norm, size;
    OK(dla_norm(DLA_NORM_ONE, a, &norm));
    double unit = THRESHOLD * (double)n * epsilon_of(dla_matrix_type(a));
    store_values(error, dense_weighted(values_of(x), values, 1));
    OK(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, x, -1, error));
    OK(dla_norm(DLA_NORM_ONE, error, &size));
    CHECK_BELOW(size, unit * norm);
    OK(dla_matrix_fill_identity(error));
    OK(dla_gemm(DLA_CONJ_TRANS, DLA_NO_TRANS, 1, x, x, -1, error));
    OK(dla_norm(DLA_NORM_ONE, error, &size));
    CHECK_BELOW(size, unit);
    *margin = unit * norm;
    return values;
}

static double residual_norm(const dla_matrix *a, const dla_matrix *x, const double *values) {
    dla_matrix *error = like(x);
    double size;
    store_values(error, dense_weighted(values_of(x), values, 1));
    OK(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, x, -1, error));
    OK(dla_norm(DLA_NORM_ONE, error, &size));
    return size;
}

/* Some eigenpairs, against the residual of LAPACK's divide and conquer on all. */
static void check_few(const dla_matrix *a, request r, double theirs) {
    int64_t n = dla_matrix_rows(a), found;
    r.count = draw(1, min64(n / 4, 120));
    r.first = draw(0, 1) ? draw(0, n - r.count) : draw(0, 1) * (n - r.count);
    dla_matrix *x = lay(dla_world(), DLA_F64, NULL, dense_constant(n, r.count, NAN));
    double *values = case_memory(r.count, sizeof *values);
    OK(dla_eigh(a, values, x,
                &(dla_eigh_options){.subset = DLA_SUBSET_INDEX, .first = r.first, .count = r.count}, &found));
    check_eigenvalues(&r, values, found);

    CHECK_BELOW(residual_norm(a, x, values), 10 * theirs);
    CHECK_BELOW(orthogonality(DLA_F64, values_of(x), values_of(x)), 2);
}

static double lapack_residual(const dla_matrix *tridiagonal) {
    int64_t n = dla_matrix_rows(tridiagonal);
    double *d = case_memory(n, sizeof *d), *e = case_memory(n, sizeof *e), *z = case_memory(n * n, sizeof *z);
    OK(dla_band_gather_diagonal(tridiagonal, 0, DLA_ALL_RANKS, d));
    OK(dla_band_gather_diagonal(tridiagonal, -1, DLA_ALL_RANKS, e));
    CHECK(LAPACKE_dstevd(LAPACK_COL_MAJOR, 'V', (int)n, d, e, z, (int)n) == 0);
    dla_matrix *x;
    OK(dla_matrix_create(dla_world(), DLA_F64, n, n, NULL, &x));
    OK(dla_matrix_scatter(keep(x), 0, z, n));
    return residual_norm(tridiagonal, x, d);
}

/* Its panels are deficient, so their reflectors are made of rounding errors. Those must stay within the
 * matrix's own rows. */
TEST_ON(eigen, arrow_on_a_grid, 9) {
    for (int64_t n = 723; n < 725; n++) {
        dense a = dense_constant(n, n, 0);
        for (int64_t i = 1; i < n; i++) {
            AT(a, i, 0) = AT(a, 0, i) = 1;
            AT(a, i, i) = (double)(i % 3);
        }
        double *values = case_memory(n, sizeof *values), squares = 0;
        OK(dla_eigh(lay(dla_world(), DLA_F64, NULL, a), values, NULL,
                    &(dla_eigh_options){.triangle = DLA_UPPER}, NULL));
        for (int64_t i = 0; i < n; i++)
            squares += values[i] * values[i] - (i > 0 ? 2 + pow((double)(i % 3), 2) : 0);
        CHECK_BELOW(fabs(squares), 1e-9);
    }
}

static double next_number(FILE *file) {
    char word[64];
    CHECK(fscanf(file, "%63s", word) == 1);
    return strtod(word, NULL);
}

static void check_published(const char *name) {
    char path[64];
    snprintf(path, sizeof path, "tridiagonal/%s.mtx", name);
    dla_matrix *a = read_public(path);
    int64_t n = dla_matrix_rows(a);
    request r = {.count = n, .magnitude = 1};
    double *values = check_large(a, &r.margin);
    snprintf(path, sizeof path, "tridiagonal/%s.eig", name);
    FILE *file = fopen(public_path(path), "r");
    CHECK(file && next_number(file) == (double)n);
    double *published = case_memory(n, sizeof *published);
    for (int64_t i = 0; i < n; i++)
        published[i] = next_number(file);
    fclose(file);
    r.expected = published;
    check_eigenvalues(&r, values, n);
    OK(dla_eigh(a, values, NULL, NULL, NULL));
    check_eigenvalues(&r, values, n);
    dla_matrix *tridiagonal;
    OK(dla_band_from_dense(a, 1, 1, &tridiagonal));
    /* Where LAPACK's vectors are sparse and exact, its residual counts as two epsilons spread over all rows.
     */
    double theirs = fmax(lapack_residual(keep(tridiagonal)), 2 * r.margin / THRESHOLD / sqrt((double)n));
    for (int i = 0; i < 6; i++)
        check_few(i ? tridiagonal : a, r, theirs);
}

BRIEF_TEST(eigen, public_matrices) {
    static const char *const names[] = {"Julien_30", "Moler_200", "T_Godunov_169", "T_W21_g_1e-14",
                                        "T_bug999_stemr"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_published(names[i]);
    check_large(read_public("collection/494_bus.mtx"), &(double){0});
    check_large(read_public("collection/tumorAntiAngiogenesis_2.mtx"), &(double){0});
    check_large(read_public("collection/mhd1280b.mtx"), &(double){0});
}
