#include "support/operands.h"

typedef struct symmetric_case {
    dla_type type;
    dla_triangle part;
    bool hermitian, vectors;
    dla_op mirror;
    dla_scalar alpha, beta;
} symmetric_case;

/* NaN in all that must not be read. */
static dense as_stored(const symmetric_case *s, dense whole) {
    dense a = dense_triangle(whole, s->part, NAN);
    for (int64_t i = 0; i < a.rows && s->hermitian && type_is_complex(s->type); i++)
        AT(a, i, i) = make_scalar(creal(AT(a, i, i)), NAN);
    return a;
}

static void check_product(const symmetric_case *s, int64_t n, int64_t count) {
    dense a = mirrored(s->part, s->mirror, random_unless_ignored(s->alpha, s->type, n, n));
    dense b = dense_random(s->type, n, count);
    dense c = random_unless_ignored(s->beta, s->type, n, count);
    dla_matrix *placed = place(NULL, s->type, as_stored(s, a));
    dla_side side = s->vectors ? DLA_LEFT : (dla_side)draw(DLA_LEFT, DLA_RIGHT);
    dla_op turn = side == DLA_LEFT ? DLA_NO_TRANS : DLA_TRANS;
    dense expected = dense_sum(s->alpha, dense_product(dense_op(turn, a), b), s->beta, c);
    if (s->vectors) {
        dla_vector *y = place_vector(s->type, c);
        OK((s->hermitian ? dla_hemv : dla_symv)(s->part, s->alpha, placed, place_vector(s->type, b), s->beta,
                                                y));
        CHECK_CLOSE(s->type, column_of_vector(y), expected, n);
    } else {
        dla_matrix *sum = with_any_broadcasts(place(NULL, s->type, dense_op(turn, c)));
        OK((s->hermitian ? dla_hemm : dla_symm)(side, s->part, s->alpha, placed,
                                                place(NULL, s->type, dense_op(turn, b)), s->beta, sum));
        CHECK_CLOSE(s->type, dense_op(turn, values_of(sum)), expected, n);
    }
}

static dla_status update_by_vectors(const symmetric_case *s, bool twice, dense a, dense b, dla_matrix *c) {
    const dla_vector *x = place_vector(s->type, a);
    if (twice)
        return (s->hermitian ? dla_her2 : dla_syr2)(s->part, s->alpha, x, place_vector(s->type, b), c);
    return s->hermitian ? dla_her(s->part, creal(s->alpha), x, c) : dla_syr(s->part, s->alpha, x, c);
}

static dla_status update_by_matrices(const symmetric_case *s, bool twice, dense a, dense b, dla_matrix *c) {
    dla_op op = draw(0, 1) ? DLA_NO_TRANS : type_is_complex(s->type) ? s->mirror : draw_op();
    const dla_matrix *left = place(NULL, s->type, dense_op(op, a));
    if (!twice)
        return s->hermitian ? dla_herk(s->part, op, creal(s->alpha), left, creal(s->beta), c)
                            : dla_syrk(s->part, op, s->alpha, left, s->beta, c);
    const dla_matrix *right = place(NULL, s->type, dense_op(op, b));
    return s->hermitian ? dla_her2k(s->part, op, s->alpha, left, right, creal(s->beta), c)
                        : dla_syr2k(s->part, op, s->alpha, left, right, s->beta, c);
}

static void check_update(symmetric_case *s, int64_t n, int64_t k) {
    bool twice = draw(0, 1);
    s->alpha = s->hermitian && !twice ? creal(s->alpha) : s->alpha;
    s->beta = s->vectors ? 1 : s->hermitian ? creal(s->beta) : s->beta;
    dense a = random_unless_ignored(s->alpha, s->type, n, k);
    dense b = twice ? dense_random(s->type, n, k) : a;
    dense c = mirrored(s->part, s->mirror, random_unless_ignored(s->beta, s->type, n, n));
    dla_matrix *sum = place(NULL, s->type, as_stored(s, c));
    OK((s->vectors ? update_by_vectors : update_by_matrices)(s, twice, a, b, sum));
    dense added = dense_sum(s->alpha, dense_product(a, dense_op(s->mirror, b)), 0, c);
    dense expected = dense_sum(1, dense_sum(1, added, twice, dense_op(s->mirror, added)), s->beta, c);
    dense got = values_of(sum);
    CHECK_CLOSE(s->type, dense_triangle(got, s->part, 0), dense_triangle(expected, s->part, 0), k);
    CHECK(dense_equal(got, dense_triangle(got, s->part, NAN)));
    for (int64_t i = 0; i < n && s->hermitian; i++)
        CHECK(cimag(AT(got, i, i)) == 0);
}

TEST(blas, symmetric) {
    SWEEP (240) {
        symmetric_case s = {
            .type = draw_type(), .hermitian = sweep_case / 2 % 2, .vectors = sweep_case % 3 == 0};
        s.part = draw_triangle();
        s.mirror = s.hermitian ? DLA_CONJ_TRANS : DLA_TRANS;
        s.alpha = draw_scalar(s.type);
        s.beta = draw_scalar(s.type);
        int64_t n = draw_size(draw(0, 3) ? 80 : 6);
        int64_t count = s.vectors ? 1 : draw_size(n < 7 ? 200 : draw(0, 1) ? 50 : 4);
        if (sweep_case % 2)
            check_product(&s, n, count);
        else
            check_update(&s, n, count);
    }
}

BRIEF_TEST(blas, symmetric_refusals) {
    dla_matrix *a = place(NULL, DLA_C64, dense_identity(20));
    dla_matrix *c = place(NULL, DLA_C64, dense_identity(20));
    dla_matrix *tall = place(NULL, DLA_C64, dense_constant(20, 3, 1));
    FAILS(dla_herk(DLA_LOWER, DLA_TRANS, 1, a, 0, c), DLA_ERR_ARGUMENT, "DLA_CONJ_TRANS");
    FAILS(dla_syrk(DLA_LOWER, DLA_CONJ_TRANS, 1, a, 0, c), DLA_ERR_ARGUMENT, "DLA_TRANS");
    FAILS(dla_syrk(DLA_LOWER, DLA_TRANS, 1, tall, 0, c), DLA_ERR_ARGUMENT, "must be 3 x 3");
    FAILS(dla_syr2k(DLA_LOWER, DLA_NO_TRANS, 1, a, c, 0, c), DLA_ERR_ARGUMENT, "c overlaps b");
    FAILS(dla_symm(DLA_LEFT, DLA_LOWER, 1, tall, a, 0, c), DLA_ERR_ARGUMENT, "square");
    FAILS(dla_hemm(DLA_LEFT, DLA_LOWER, 1, a, c, 0, c), DLA_ERR_ARGUMENT, "c overlaps b");
    FAILS(dla_her(DLA_UPPER, 1, NULL, c), DLA_ERR_ARGUMENT, "x is NULL");
    SURVIVES_ALLOCATION_FAILURES(dla_her2k(DLA_UPPER, DLA_NO_TRANS, 1, a, a, 1, c));
    SURVIVES_ALLOCATION_FAILURES(dla_hemm(DLA_RIGHT, DLA_UPPER, 1, a, a, 1, c));
    CHECK(dense_equal(values_of(c), with_diagonal(dense_identity(20), 4)));
}
