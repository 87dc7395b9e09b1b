/* Eigenproblems and singular values of hard matrices, against LAPACK's errors on the same. */
#include "support/spectra.h"
#include "ops/schur/checks.h"
#include "support/exact.h"
#include "support/peer.h"
#include <string.h>

static wide times_values(dense vectors, const double *values) {
    wide w = wide_of(vectors);
    EACH (w, i, j)
        AT(w, i, j) *= isfinite(values[j]) ? values[j] : NAN;
    return w;
}

static double relative_norm(wide difference, long double size) {
    long double norm = wide_norm(difference);
    return norm == 0 ? 0 : (double)(norm / size);
}

/* |X^H B X - I| / (|X|^2 |B|). */
static double orthogonality_in(wide b, dense vectors) {
    wide x = wide_of(vectors);
    wide gram = wide_product(wide_adjoint(x), wide_product(b, x));
    long double size = wide_norm(x) * wide_norm(x) * wide_norm(b) / sqrtl((long double)(x.rows * x.cols));
    return relative_norm(wide_difference(gram, wide_of(dense_identity(x.cols))), size);
}

static double orthogonality_of(dense vectors) {
    return orthogonality_in(wide_of(dense_identity(vectors.rows)), vectors);
}

static double eigen_residual(wide a, wide b, dla_eigh_form kind, dense vectors, const double *values) {
    wide x = wide_of(vectors), weighted = times_values(vectors, values);
    if (kind == DLA_FORM_AX_LBX)
        return relative_norm(wide_difference(wide_product(a, x), wide_product(b, weighted)),
                             (wide_norm(a) * wide_norm(x) + wide_norm(b) * wide_norm(weighted)) /
                                 sqrtl((long double)x.rows));
    wide image =
        kind == DLA_FORM_ABX_LX ? wide_product(a, wide_product(b, x)) : wide_product(b, wide_product(a, x));
    return relative_norm(wide_difference(image, weighted),
                         wide_norm(a) * wide_norm(b) * wide_norm(x) / (long double)x.rows);
}

/* A spectrum in single precision may exceed the type, where LAPACK's is infinite. */
static bool found_spectrum(hard h, dla_status status) {
    CHECK_THAT(status == DLA_OK || (status == DLA_ERR_RANGE && h.shift > 0), "%s", dla_error_message());
    return status == DLA_OK;
}

/* All, or few enough for inverse iteration. LAPACK's are cut to the same. */
static dla_eigh_options draw_subset(int64_t n, dla_triangle part, dense *theirs, double **their_values) {
    dla_eigh_options options = {.triangle = part, .count = n};
    if (n >= 4 && draw(0, 1)) {
        options.count = draw(1, n / 4);
        options.first = draw(0, 1) ? 0 : draw(0, n - options.count);
        options.subset = DLA_SUBSET_INDEX;
    }
    *theirs = dense_part(*theirs, 0, options.first, n, options.count);
    *their_values += options.first;
    options.count = options.subset ? options.count : 0;
    return options;
}

TEST(accuracy, eigenpairs) {
    SWEEP (50) {
        int64_t n = draw(1, 60);
        dla_triangle part = draw_triangle();
        hard h = roughened(
            draw_core(draw_type(), draw(0, 1) ? HERMITIAN : DEFINITE, n, n, draw(0, 3) ? n : draw(1, n)));
        dense theirs;
        double *their_values = lapack_eigh(h, NULL, 0, part, &theirs),
               *values = case_memory(n, sizeof *values);
        dla_eigh_options options = draw_subset(n, part, &theirs, &their_values);
        dla_matrix *x = place_unset(h.type, n, theirs.cols);
        if (!found_spectrum(
                h, dla_eigh(place(NULL, h.type, dense_triangle(h.a, part, NAN)), values, x, &options, NULL)))
            continue;
        wide a = wide_of(h.a), identity = wide_of(dense_identity(n));
        CHECK_AS_LAPACK(h, eigen_residual(a, identity, DLA_FORM_AX_LBX, values_of(x), values),
                        eigen_residual(a, identity, DLA_FORM_AX_LBX, theirs, their_values), 1);
        CHECK_AS_LAPACK(h, orthogonality_of(values_of(x)), orthogonality_of(theirs), 2);
    }
}

/* Only underflow separates the parts of such a matrix. */
TEST(accuracy, eigenpairs_with_a_zero_diagonal) {
    SWEEP (20) {
        dla_type type = draw(0, 1) ? DLA_F64 : DLA_C128;
        int64_t n = draw(4, 60);
        dense a = dense_constant(n, n, 0);
        for (int64_t i = 1; i < n; i++)
            AT(a, i, i - 1) = AT(a, i - 1, i) = ldexp(1, i == 1 ? 0 : (int)draw(-900, 0));
        double *values = case_memory(n, sizeof *values);
        dla_matrix *x = place_unset(type, n, n);
        OK(dla_eigh(place(NULL, type, a), values, x, NULL, NULL));
        CHECK_BELOW(
            eigen_residual(wide_of(a), wide_of(dense_identity(n)), DLA_FORM_AX_LBX, values_of(x), values),
            10 * epsilon_of(type));
        CHECK_BELOW(orthogonality_of(values_of(x)), 10 * epsilon_of(type));
    }
}

static void check_pencil(dla_eigh_form kind, dla_triangle part, hard h, hard b) {
    int64_t n = h.a.rows;
    dense theirs;
    double *their_values = lapack_eigh(h, &b.a, kind, part, &theirs),
           *values = case_memory(n, sizeof *values);
    dense mine = dense_op(DLA_NO_TRANS, theirs), chosen = theirs;
    memcpy(values, their_values, (size_t)n * sizeof *values);
    dla_eigh_options options = draw_subset(n, part, &chosen, &(double *){their_values});
    dla_matrix *x = place_unset(h.type, n, chosen.cols);
    OK(dla_eigh_generalized(kind, place(NULL, h.type, dense_triangle(h.a, part, NAN)),
                            place(NULL, h.type, dense_triangle(b.a, part, NAN)), values + options.first, x,
                            &options, NULL));
    /* A pencil's errors are only bounded beside all of its vectors, so a subset takes its place among
     * LAPACK's. */
    memcpy(&AT(mine, 0, options.first), values_of(x).entries,
           (size_t)(n * chosen.cols) * sizeof *mine.entries);
    CHECK_AS_LAPACK(b, eigen_residual(wide_of(h.a), wide_of(b.a), kind, mine, values),
                    eigen_residual(wide_of(h.a), wide_of(b.a), kind, theirs, their_values), 2);
    if (kind != DLA_FORM_BAX_LX)
        CHECK_AS_LAPACK(b, orthogonality_in(wide_of(b.a), values_of(x)),
                        orthogonality_in(wide_of(b.a), theirs), 1);
}

TEST(accuracy, pencils) {
    SWEEP (48) {
        int64_t n = draw(1, 50);
        dla_triangle part = draw_triangle();
        dla_eigh_form kind = (dla_eigh_form)draw(DLA_FORM_AX_LBX, DLA_FORM_BAX_LX);
        hard h =
            with_units(draw_core(draw_type(), HERMITIAN, n, n, n), (grading)draw(LEVEL, UNLIKE_UNITS), 6, 6);
        hard b;
        do
            b = with_units(draw_core(h.type, DEFINITE, n, n, n), (grading)draw(LEVEL, UNLIKE_UNITS), 6, 6);
        while (b.condition * epsilon_of(h.type) > 1e-3);
        check_pencil(kind, part, h, b);
    }
}

/* A is small wherever B is, as in a nearly dependent basis, so the eigenvalues are far below |A| |B^-1|. */
TEST(accuracy, pencils_of_one_basis) {
    SWEEP (12) {
        dla_type type = draw_type();
        hard b = hard_from(type, DEFINITE, kernel_matrix(draw(20, 60), 1e-3 / epsilon_of(type)));
        check_pencil(DLA_FORM_AX_LBX, draw_triangle(), hard_from(type, HERMITIAN, dense_product(b.a, b.a)),
                     b);
    }
}

static double svd_residual(hard h, dense u, const double *values, dense vh) {
    return relative_norm(wide_difference(wide_product(times_values(u, values), wide_of(vh)), wide_of(h.a)),
                         wide_norm(wide_of(h.a)));
}

/* LAPACK's bidiagonal iteration, which dla calls too, neglects up to 100 epsilons when it happens to. */
TEST(accuracy, singular_vectors) {
    SWEEP (30) {
        int64_t m = draw(1, 60), n = draw(1, 60), count = min64(m, n);
        hard h = roughened(draw_core(draw_type(), GENERAL, m, n, draw(0, 3) ? count : draw(1, count)));
        dense u, vh;
        double *their_values = lapack_svd(h, &u, &vh), *values = case_memory(count, sizeof *values);
        dla_matrix *left = place_unset(h.type, m, count), *right = place_unset(h.type, count, n);
        if (!found_spectrum(h, dla_svd(place(NULL, h.type, h.a), values, left, right)))
            continue;
        dense v = dense_op(DLA_CONJ_TRANS, values_of(right));
        CHECK_AS_LAPACK(h, svd_residual(h, values_of(left), values, values_of(right)),
                        svd_residual(h, u, their_values, vh), 10);
        CHECK_AS_LAPACK(h, orthogonality_of(values_of(left)), orthogonality_of(u), 2);
        CHECK_AS_LAPACK(h, orthogonality_of(v), orthogonality_of(dense_op(DLA_CONJ_TRANS, vh)), 2);
    }
}

/* Of A V = U diag(values) and its adjoint. */
static double triplet_residual(hard h, dense u, const double *values, dense v) {
    wide a = wide_of(h.a);
    return relative_norm(wide_difference(wide_product(a, wide_of(v)), times_values(u, values)),
                         wide_norm(a)) +
           relative_norm(wide_difference(wide_product(wide_adjoint(a), wide_of(u)), times_values(v, values)),
                         wide_norm(a));
}

TEST(accuracy, largest_singular_vectors) {
    SWEEP (30) {
        int64_t m = draw(4, 60), n = draw(4, 60), count = draw(1, min64(m, n) / 4);
        hard h = roughened(draw_core(draw_type(), GENERAL, m, n, draw(0, 1) ? min64(m, n) : draw(1, count)));
        dense u, vh;
        double *their_values = lapack_svd(h, &u, &vh), *values = case_memory(count, sizeof *values);
        dla_matrix *left = place_unset(h.type, m, count), *right = place_unset(h.type, count, n);
        if (!found_spectrum(h, dla_svd_largest(place(NULL, h.type, h.a), count, values, left, right, NULL)))
            continue;
        dense v = dense_op(DLA_CONJ_TRANS, values_of(right)),
              their_v = dense_op(DLA_CONJ_TRANS, dense_part(vh, 0, 0, count, n));
        u = dense_part(u, 0, 0, m, count);
        CHECK_AS_LAPACK(h, triplet_residual(h, values_of(left), values, v),
                        triplet_residual(h, u, their_values, their_v), 2);
        CHECK_AS_LAPACK(h, orthogonality_of(values_of(left)) + orthogonality_of(v),
                        orthogonality_of(u) + orthogonality_of(their_v), 2);
    }
}

/* Of the worst value, however small. Eigenvalues ascend, and are the squares of the exact ones. */
static double relative_error(const double *values, const long double *exact, int64_t count,
                             bool eigenvalues) {
    double worst = 0;
    for (int64_t i = 0; i < count; i++) {
        double error =
            (double)fabsl((eigenvalues ? values[count - 1 - i] / exact[i] : values[i]) / exact[i] - 1);
        worst = error <= worst ? worst : isnan(worst) ? worst : error;
    }
    return worst;
}

/* How many digits a small value keeps is partly chance, so LAPACK's error is its worst on a few multiples. */
static double lapack_error(hard h, const long double *exact, bool vectors) {
    int64_t count = min64(h.a.rows, h.a.cols);
    bool eigenvalues = h.kind == DEFINITE;
    double worst = 0;
    for (int sevenths = 7; sevenths > 3; sevenths--) {
        hard multiple = h;
        multiple.a = dense_rounded(h.type, dense_scaled(sevenths / 7.0, h.a));
        dense *wanted = vectors ? &(dense){0} : NULL;
        double *values = eigenvalues ? lapack_eigh(multiple, NULL, 0,
                                                   h.grade == LARGE_FIRST ? DLA_LOWER : DLA_UPPER, wanted)
                                     : lapack_svd(multiple, wanted, &(dense){0});
        for (int64_t i = 0; i < count; i++)
            values[i] /= sevenths / 7.0;
        worst = fmax(worst, relative_error(values, exact, count, eigenvalues));
    }
    return worst;
}

static hard draw_graded(form kind, int64_t rows, int64_t cols, grading grade) {
    hard core;
    do
        core = draw_core(draw_type(), kind, rows, cols, min64(rows, cols));
    while (core.condition > 100);
    int spread = (int)draw(2, type_is_single(core.type) ? 10 : 25);
    return at_range_end(with_units(core, grade, spread, spread), (int)(draw(0, 2) ? 0 : draw(-1, 1)));
}

/* Whichever way the matrix is graded, dla is to be as good as LAPACK is with the triangle that suits it. */
TEST(accuracy, graded_eigenvalues) {
    SWEEP (24) {
        int64_t n = draw(2, 40);
        dla_triangle part = draw_triangle();
        bool vectors = draw(0, 1);
        hard h = draw_graded(DEFINITE, n, n, (grading)draw(LARGE_FIRST, LARGE_LAST));
        dla_matrix *x = vectors ? place_unset(h.type, n, n) : NULL;
        double *values = case_memory(n, sizeof *values);
        dla_eigh_options options = {.triangle = part};
        if (!found_spectrum(
                h, dla_eigh(place(NULL, h.type, dense_triangle(h.a, part, NAN)), values, x, &options, NULL)))
            continue;
        long double *exact = exact_singular_values(exact_cholesky(wide_of(h.a)));
        CHECK_AS_LAPACK(h, relative_error(values, exact, n, true), lapack_error(h, exact, vectors),
                        10 * h.condition);
    }
}

/* With the large entries last, LAPACK keeps no set number of a small value's digits, so there is nothing to
 * hold to. */
TEST(accuracy, graded_singular_values) {
    SWEEP (24) {
        int64_t n = draw(2, 30), m = n + draw(0, 1) * draw(0, 30);
        bool vectors = draw(0, 1);
        hard tall = draw_graded(GENERAL, m, n, LARGE_FIRST);
        hard h = hard_op(draw(0, 1) ? DLA_NO_TRANS : DLA_TRANS, tall);
        double *values = case_memory(n, sizeof *values);
        if (!found_spectrum(h, dla_svd(place(NULL, h.type, h.a), values,
                                       vectors ? place_unset(h.type, h.a.rows, n) : NULL, NULL)))
            continue;
        long double *exact = exact_singular_values(wide_of(tall.a));
        CHECK_AS_LAPACK(h, relative_error(values, exact, n, false), lapack_error(h, exact, vectors),
                        10 * h.condition);
    }
}

/* |M Z - Q T| / |M|. */
static double form_residual(dense m, dense t, const dense results[4]) {
    return relative_norm(wide_difference(wide_product(wide_of(m), wide_of(results[3])),
                                         wide_product(wide_of(results[2]), wide_of(t))),
                         wide_norm(wide_of(m)));
}

TEST(accuracy, schur_forms) {
    SWEEP (40) {
        dla_type type = draw_type();
        int64_t n = draw(1, 60);
        bool pencil = draw(0, 1);
        hard h = roughened(draw_core(type, GENERAL, n, n, draw(0, 3) ? n : draw(1, n)));
        dense b = roughened(draw_core(type, GENERAL, n, n, draw(0, 3) ? n : draw(1, n))).a, mine[4],
              theirs[4];
        lapack_schur(h, pencil ? &b : NULL, theirs);
        dla_matrix *m[] = {place(NULL, type, h.a), place(NULL, type, b), place_unset(type, n, n),
                           place_unset(type, n, n)};
        avoid_lapack(true);
        dla_status status = pencil ? dla_qz(m[0], m[1], m[0], m[1], m[2], m[3], NULL, NULL, NULL, NULL)
                                   : dla_schur(m[0], m[0], m[3], NULL, NULL, NULL);
        if (status == DLA_ERR_RANGE &&
            !isfinite(dense_norm(dense_rounded(type, dense_scaled((double)n, dense_sum(1, h.a, pencil, b))))))
            continue;
        CHECK_THAT(status == DLA_OK || status == DLA_ERR_SINGULAR, "%s", dla_error_message());
        for (int i = 0; i < 4; i++)
            mine[i] = values_of(m[i == 2 && !pencil ? 3 : i]);
        for (int i = 0; i <= pencil; i++) {
            CHECK_AS_LAPACK(h, form_residual(i ? b : h.a, mine[i], mine),
                            form_residual(i ? b : h.a, theirs[i], theirs), 4);
            CHECK_AS_LAPACK(h, orthogonality_of(mine[3 - i]), orthogonality_of(theirs[3 - i]), 4);
        }
    }
}

/* In single precision, against the eigenvalues in double. */
TEST(accuracy, general_eigenvalues) {
    SWEEP (30) {
        dla_type type = draw(0, 1) ? DLA_F32 : DLA_C64;
        int64_t n = draw(1, 60);
        hard h = with_units(draw_core(type, GENERAL, n, n, n), (grading)draw(LEVEL, UNLIKE_UNITS), 20, 20),
             exact = h;
        exact.type = DLA_C128;
        dla_scalar *values = case_memory(n, sizeof *values), *expected = lapack_eigenvalues(exact);
        avoid_lapack(true);
        OK(dla_eig(place(NULL, type, h.a), values, NULL, NULL, NULL, NULL));
        double radius = DBL_MIN;
        for (int64_t i = 0; i < n; i++)
            radius = fmax(radius, cabs(expected[i]));
        CHECK_AS_LAPACK(h, spectrum_distance(n, values, expected) / radius,
                        spectrum_distance(n, lapack_eigenvalues(h), expected) / radius, (double)n);
    }
}
