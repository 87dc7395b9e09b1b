#include "ops/schur/checks.h"

#include "support/operands.h"

static int keep_going(void *context, const char *task, double fraction) {
    (void)context, (void)task, (void)fraction;
    return 0;
}

void avoid_lapack(bool wanted) {
    dla_set_progress(wanted ? keep_going : NULL, NULL);
}

dense dense_of(int64_t n, const double *by_rows) {
    dense a = dense_constant(n, n, 0);
    EACH (a, i, j)
        AT(a, i, j) = by_rows[i * n + j];
    return a;
}

dla_type complex_type(dla_type type) {
    return type_is_single(type) ? DLA_C64 : DLA_C128;
}

static dense shuffled(dense a) {
    dense b = dense_op(DLA_NO_TRANS, a);
    int64_t *order = case_memory(a.rows, sizeof *order);
    for (int64_t i = 0; i < a.rows; i++) {
        int64_t other = draw(0, i);
        order[i] = order[other];
        order[other] = i;
    }
    EACH (b, i, j)
        AT(b, i, j) = AT(a, order[i], order[j]);
    return b;
}

static dense patterned(dla_type type, int64_t n, int64_t kind) {
    dense a = dense_random(type, n, n);
    int64_t cut = draw(0, n), step = draw(1, 3);
    EACH (a, i, j) {
        dla_scalar entry = AT(a, i, j);
        dla_scalar entries[] = {i <= j || (j >= cut / 2 && i < cut) ? entry : 0, /* partly triangular */
                                i + 1 == j ? 1 : (i == j) * (double)(i / 5 % 3), /* Jordan blocks */
                                (i + step) % n == j,                             /* a cyclic shift */
                                i == 0 ? entry : i == j + 1,                     /* a companion matrix */
                                draw(0, n / 3) == 0 ? entry : 0,                 /* sparse */
                                ldexp(1, (int)((i % 9 - j % 9) * step)) * entry, /* badly scaled */
                                i == j + 1 ? -1 : (j >= i && j <= i + 3)};       /* Grcar's */
        AT(a, i, j) = entries[kind];
    }
    return draw(0, 1) ? shuffled(a) : a;
}

dense draw_general(dla_type type, int64_t n) {
    int64_t kind = n == 0 ? 7 : draw(0, 12);
    if (kind < 7)
        return patterned(type, n, kind);
    if (kind < 9)
        return dense_random(type, n, n);
    if (kind < 11)
        return draw_awkward(type, n, n, kind == 9);
    hard core = draw_core(type, GENERAL, n, n, draw(0, 2) ? n : draw(1, n));
    return (kind == 11 ? core : with_units(core, (grading)draw(LEVEL, UNLIKE_UNITS), 12, 12)).a;
}

dense at_any_magnitude(dla_type type, dense a) {
    double factor = draw_magnitude(type);
    return dense_rounded(type, dense_scaled(factor > 1 ? factor * 0x1p-24 : factor, a));
}

void draw_pencil(dla_type type, int64_t n, dense *a, dense *b) {
    *a = draw_general(type, n);
    *b = dense_random(type, n, n);
    int64_t kind = draw(0, 4), cut = draw(0, n / 2);
    if (kind > 0) {
        *b = kind < 3 ? draw_general(type, n) : dense_identity(n);
        *a = dense_random(type, n, n);
    }
    EACH (*b, i, j) {
        if (kind == 3 && i < cut && j < cut) /* constraints, of index 2 */
            AT(*a, i, j) = AT(*b, i, j) = 0;
        if (kind == 4) { /* one long chain at infinity */
            AT(*b, i, j) = j < 2 * cut ? i + 1 == j : i == j;
            AT(*a, i, j) = j < 2 * cut ? i == j : AT(*a, i, j);
        }
    }
}

void check_form(dla_type type, dense m, dense q, dense t, dense z, bool has_pairs) {
    EACH (t, i, j)
        if (i > j + (has_pairs && !type_is_complex(type) && (j == 0 || AT(t, j, j - 1) == 0)))
            CHECK(AT(t, i, j) == 0);
    double size = 0;
    EACH (m, i, j)
        size = fmax(size, fmax(fabs(creal(AT(m, i, j))), fabs(cimag(AT(m, i, j)))));
    double scale = size > 0 ? ldexp(1, -ilogb(size)) : 1;
    m = dense_scaled(scale, m);
    CHECK_BELOW(scaled_error(type, dense_product(q, dense_scaled(scale, t)), dense_product(m, z),
                             (double)m.rows * dense_norm(m)),
                THRESHOLD);
    CHECK_BELOW(orthogonality(type, q, q), THRESHOLD);
    CHECK_BELOW(orthogonality(type, z, z), THRESHOLD);
}

/* How far an eigenvalue is within the region, relative to its size. */
static double depth_in(dla_region where, dla_scalar alpha, double beta) {
    if (where >= DLA_INSIDE_UNIT_CIRCLE)
        return (where == DLA_INSIDE_UNIT_CIRCLE ? 1 : -1) * (beta - cabs(alpha));
    return beta == 0 ? -cabs(alpha) : (where == DLA_LEFT_HALF_PLANE ? -1 : 1) * creal(alpha);
}

dla_scalar *check_schur(dla_type type, dense a, dla_region where) {
    int64_t n = a.rows, leading = -1;
    dla_matrix *input = place(NULL, type, a), *t = draw(0, 3) ? place_unset(type, n, n) : input;
    dla_matrix *z = place_unset(type, n, n);
    dla_scalar *values = case_memory(n, sizeof *values);
    OK(dla_schur(input, t, z, values, &(dla_schur_options){.region = where}, &leading));
    CHECK(t == input || dense_equal(values_of(input), a));
    check_replicated((double *)values, 2 * n);
    dense triangle = values_of(t);
    check_form(type, a, values_of(z), triangle, values_of(z), true);
    double rounding = epsilon_of(type) * dense_norm(dense_scaled(0x1p-8, a)) * 0x1p8;
    for (int64_t i = 0; i < n; i++) {
        dla_scalar expected = AT(triangle, i, i);
        for (int64_t k = max64(0, i - 1); k <= min64(i, n - 2); k++)
            if (AT(triangle, k + 1, k) != 0)
                expected += (k == i ? I : -I) * sqrt(cabs(AT(triangle, k + 1, k))) *
                            sqrt(cabs(AT(triangle, k, k + 1)));
        CHECK(cabs(values[i] - expected) <= 4 * epsilon_of(type) * cabs(expected) + type_smallest(type));
        CHECK(!where || (i < leading ? 1 : -1) * depth_in(where, values[i], 1) >=
                            -rounding / sqrt(epsilon_of(type)) * 10);
    }
    CHECK(where || leading == 0);
    return values;
}

dla_status check_qz(dla_type type, dense a, dense b, dla_region where, dla_scalar *alpha, double *beta) {
    int64_t n = a.rows, leading = -1;
    dla_matrix *inputs[] = {place(NULL, type, a), place(NULL, type, b)}, *results[4];
    for (int i = 0; i < 4; i++)
        results[i] = place_unset(type, n, n);
    dla_status status = dla_qz(inputs[0], inputs[1], results[0], results[1], results[2], results[3], alpha,
                               beta, &(dla_schur_options){.region = where}, &leading);
    CHECK_THAT(status == DLA_OK || status == DLA_ERR_SINGULAR, "%s", dla_error_message());
    CHECK(dense_equal(values_of(inputs[0]), a) && dense_equal(values_of(inputs[1]), b));
    check_replicated((double *)alpha, 2 * n);
    check_replicated(beta, n);
    dense s = values_of(results[0]), t = values_of(results[1]), q = values_of(results[2]),
          z = values_of(results[3]);
    check_form(type, a, q, s, z, true);
    check_form(type, b, q, t, z, false);
    for (int64_t i = 0; i < n; i++) {
        CHECK(beta[i] >= 0);
        if (i + 1 < n && AT(s, i + 1, i) != 0) { /* det(beta S - alpha T) = 0 */
            dense blocks[] = {dense_part(s, i, i, 2, 2), dense_part(t, i, i, 2, 2)};
            double sizes[] = {dense_norm(blocks[0]) + type_smallest(type),
                              dense_norm(blocks[1]) + type_smallest(type)};
            dense m = dense_sum(beta[i] / sizes[1], dense_scaled(1 / sizes[0], blocks[0]),
                                -alpha[i] / sizes[0], dense_scaled(1 / sizes[1], blocks[1]));
            CHECK_BELOW(cabs(AT(m, 0, 0) * AT(m, 1, 1) - AT(m, 0, 1) * AT(m, 1, 0)) / epsilon_of(type),
                        THRESHOLD);
            CHECK(alpha[i + 1] == conj(alpha[i]) && beta[i + 1] == beta[i]);
            i++;
            continue;
        }
        CHECK(cabs(alpha[i] - AT(s, i, i)) <= type_smallest(type) &&
              cabs(beta[i] - AT(t, i, i)) <= type_smallest(type));
    }
    for (int64_t i = 0; i < n && where && status == DLA_OK; i++)
        CHECK((i < leading ? 1 : -1) * depth_in(where, alpha[i], beta[i]) >=
              -sqrt(epsilon_of(type)) * (cabs(alpha[i]) + beta[i]));
    return status;
}

static double length_of(dense x) {
    long double sum = 0;
    EACH (x, i, j)
        sum += creall(AT(x, i, j) * conjl(AT(x, i, j)));
    return (double)sqrtl(sum);
}

static void check_vector(dla_type type, dla_op op, const dense m[2], dla_scalar alpha, double beta, dense x) {
    CHECK_BELOW(fabs(length_of(x) - 1) / epsilon_of(type), THRESHOLD);
    double largest = 0, positive = 0;
    EACH (x, i, j) {
        largest = fmax(largest, cabs(AT(x, i, j)));
        positive = fmax(positive, cimag(AT(x, i, j)) == 0 ? creal(AT(x, i, j)) : 0);
    }
    CHECK(positive >= largest * (1 - 8 * epsilon_of(type)));
    double size = beta * dense_norm(m[0]) + cabs(alpha) * dense_norm(m[1]);
    if (size > 0)
        CHECK_BELOW(scaled_error(type, dense_sum(beta / size, dense_product(dense_op(op, m[0]), x), 0, x),
                                 dense_sum((op ? conj(alpha) : alpha) / size,
                                           dense_product(dense_op(op, m[1]), x), 0, x),
                                 (double)x.rows * dense_norm(x)),
                    THRESHOLD);
}

static double key_of(dla_eig_options o, dla_scalar value) {
    double key = o.order == DLA_BY_DISTANCE    ? cabs(value - make_scalar(o.target_real, o.target_imaginary))
                 : o.order == DLA_BY_REAL_PART ? creal(value)
                                               : cimag(value);
    return o.descending ? -key : key;
}

static void check_order(dla_eig_options o, int64_t n, const eigensystem *e) {
    for (int64_t i = 1; i < n; i++) {
        CHECK(e->beta[i - 1] > 0 || e->beta[i] == 0);
        dla_scalar before = e->alpha[i - 1] / e->beta[i - 1], after = e->alpha[i] / e->beta[i];
        if (scalar_is_finite(before) && scalar_is_finite(after))
            CHECK(key_of(o, before) <=
                  key_of(o, after) + 1e-15 * (cabs(before) + cabs(after) + fabs(o.target_real)));
    }
}

eigensystem check_eig(dla_type type, dense a, const dense *b, dla_eig_options o) {
    int64_t n = a.rows, count = o.count ? o.count : n - o.first;
    eigensystem e = {.alpha = case_memory(n, sizeof(dla_scalar)),
                     .beta = case_memory(n, sizeof(double)),
                     .conditions = case_memory(count, sizeof(double))};
    dla_matrix *input = place(NULL, type, a), *left = place_unset(complex_type(type), n, count + 1);
    dla_matrix *right = place_unset(complex_type(type), n, count);
    for (int64_t i = 0; i < n; i++)
        e.beta[i] = 1;
    e.status =
        b ? dla_eig_generalized(input, place(NULL, type, *b), e.alpha, e.beta, left, right, e.conditions, &o)
          : dla_eig(input, e.alpha, left, right, e.conditions, &o);
    CHECK_THAT(e.status == DLA_OK || (b && e.status == DLA_ERR_SINGULAR), "%s", dla_error_message());
    CHECK(dense_equal(values_of(input), a));
    check_replicated((double *)e.alpha, 2 * n);
    check_replicated(e.conditions, count);
    check_order(o, n, &e);
    e.left = values_of(left);
    e.right = values_of(right);
    CHECK(dense_equal(dense_part(e.left, 0, count, n, 1), dense_constant(n, 1, NAN)));
    dense given[] = {a, b ? *b : dense_identity(n)}, m[2];
    double scales[2];
    for (int i = 0; i < 2; i++) {
        double size = dense_norm(dense_scaled(0x1p-12, given[i]));
        m[i] = dense_scaled(scales[i] = size > 0 ? ldexp(1, -ilogb(size) - 12) : 1, given[i]);
    }
    for (int64_t j = 0; j < count && e.status == DLA_OK; j++) {
        dense x = dense_part(e.right, 0, j, n, 1), y = dense_part(e.left, 0, j, n, 1);
        check_vector(type, DLA_NO_TRANS, m, e.alpha[o.first + j] * scales[0], e.beta[o.first + j] * scales[1],
                     x);
        check_vector(type, DLA_CONJ_TRANS, m, e.alpha[o.first + j] * scales[0],
                     e.beta[o.first + j] * scales[1], y);
        double products[2], size = 0;
        for (int i = 0; i < 2; i++) {
            products[i] =
                i || b ? cabs(AT(dense_product(dense_op(DLA_CONJ_TRANS, y), dense_product(m[i], x)), 0, 0)) /
                             scales[i]
                       : 0;
            size += i || b ? 1 / scales[i] : 0;
        }
        CHECK_BELOW(fabs(1 / e.conditions[j] - hypot(products[0], products[1])) / size / epsilon_of(type),
                    THRESHOLD);
    }
    return e;
}

double spectrum_distance(int64_t n, const dla_scalar *got, const dla_scalar *expected) {
    bool *taken = case_memory(n, sizeof *taken);
    double largest = 0;
    for (int64_t i = 0; i < n; i++) {
        int64_t best = -1;
        for (int64_t k = 0; k < n; k++)
            best = !taken[k] && (best < 0 || cabs(got[k] - expected[i]) < cabs(got[best] - expected[i]))
                       ? k
                       : best;
        taken[best] = true;
        largest = scalar_is_finite(got[best]) ? fmax(largest, cabs(got[best] - expected[i])) : INFINITY;
    }
    return largest;
}
