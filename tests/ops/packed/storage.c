#include "core/memory.h"
#include "support/files.h"
#include "support/operands.h"
#include "support/packed.h"

typedef struct sample {
    dla_type type;
    dla_structure kind;
    dla_triangle part;
    dense whole;
    dla_matrix *a;
} sample;

static sample draw_sample(int64_t n) {
    sample s = {draw_type(), draw_structure(), .part = draw_triangle()};
    dense values = dense_random(s.type, n, n);
    s.whole = whole_of(s.kind, s.part, values);
    s.a = place_packed(s.type, s.kind, s.part, values);
    return s;
}

static void check_entry(sample s) {
    int64_t i = draw(0, s.whole.rows - 1), j = draw(0, s.whole.rows - 1);
    dla_scalar got, value = AT(dense_random(s.type, 1, 1), 0, 0) + 3;
    OK(dla_matrix_get(s.a, i, j, &got));
    CHECK(got == AT(s.whole, i, j));
    if (s.kind == DLA_STRUCTURE_TRIANGULAR && got == 0) {
        FAILS(dla_matrix_set(s.a, i, j, 1), DLA_ERR_ARGUMENT, "outside the triangle");
        return;
    }
    value = AT(dense_rounded(s.type, dense_constant(1, 1, value)), 0, 0);
    OK(dla_matrix_set(s.a, i, j, value));
    AT(s.whole, i, j) = value;
    CHECK(dense_equal(values_of_any(s.a), whole_of(s.kind,
                                                   i == j  ? s.part
                                                   : i > j ? DLA_LOWER
                                                           : DLA_UPPER,
                                                   s.whole)));
}

TEST(packed, entries_and_conversions) {
    SWEEP (40) {
        sample s = draw_sample(draw_size(40));
        CHECK(dla_packed_structure(s.a) == s.kind && dla_packed_triangle(s.a) == s.part);
        dla_matrix *whole = place(NULL, s.type, dense_constant(s.whole.rows, s.whole.rows, NAN)), *again,
                   *clone;
        OK(dla_packed_to_dense(s.a, whole));
        CHECK(dense_equal(values_of(whole), s.whole) && !dla_packed_structure(whole) &&
              !dla_packed_triangle(whole));
        OK(dla_packed_from_dense(place(NULL, s.type, dense_triangle(s.whole, s.part, NAN)), s.kind, s.part,
                                 &again));
        OK(dla_matrix_clone(keep(again), DLA_C128, &clone));
        CHECK(dense_equal(values_of_any(keep(clone)), s.whole));
        OK(dla_matrix_fill_random(again, 7));
        OK(dla_matrix_fill_random(whole, 7));
        CHECK(dense_equal(values_of_any(again), whole_of(s.kind, s.part, values_of(whole))));
        OK(dla_matrix_fill_identity(again));
        CHECK(dense_equal(values_of_any(again), dense_identity(s.whole.rows)));
        if (s.whole.rows > 0)
            check_entry(s);
    }
}

TEST(packed, one_triangle_is_filled) {
    SWEEP (30) {
        dla_type type = draw_type();
        int64_t rows = draw_size(40), cols = sweep_case % 3 ? draw_size(40) : rows, expected = 0;
        source s = {dense_random(type, rows, cols), type, draw_triangle(), 0};
        dla_matrix *a = sweep_case % 3
                            ? place(NULL, type, dense_constant(rows, cols, 5))
                            : place_packed(type, DLA_STRUCTURE_TRIANGULAR, s.part, dense_identity(rows));
        OK(dla_matrix_fill_triangle(s.part, a, fill_from_source, &s));
        CHECK(dense_equal(values_of_any(a), dense_triangle(s.values, s.part, sweep_case % 3 ? 5 : 0)));
        EACH (s.values, i, j)
            expected += s.part == DLA_LOWER ? i >= j : i <= j;
        OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_I64, &s.shown, 1));
        CHECK(s.shown == expected);
    }
}

TEST(packed, sums_and_diagonals) {
    SWEEP (30) {
        sample s = draw_sample(draw_size(30));
        int64_t n = s.whole.rows;
        dla_op op = draw_op();
        bool is_triangular = s.kind == DLA_STRUCTURE_TRIANGULAR;
        dla_triangle other = !is_triangular       ? draw_triangle()
                             : op == DLA_NO_TRANS ? s.part
                                                  : DLA_LOWER + DLA_UPPER - s.part;
        dense term = dense_random(s.type, n, n), shifts = dense_random(DLA_F32, n, 1);
        OK(dla_add(op, 2, place_packed(s.type, s.kind, other, term), -1, s.a));
        OK(dla_scale(0.5, s.a));
        OK(dla_shift_diagonal(3, s.a));
        OK(dla_add_diagonal(2, place_vector(s.type, shifts), s.a));
        dense expected = dense_sum(1, dense_op(op, whole_of(s.kind, other, term)), -0.5, s.whole);
        dla_scalar trace, sum = 0;
        for (int64_t i = 0; i < n; i++)
            sum += AT(expected, i, i) += 3 + 2 * AT(shifts, i, 0);
        CHECK_CLOSE(s.type, values_of_any(s.a), expected, 1);
        OK(dla_trace(s.a, &trace));
        CHECK_BELOW(cabs(trace - sum), 10 * (double)(n + 1) * epsilon_of(s.type));
        dla_vector *diagonal = place_vector(s.type, dense_constant(n, 1, NAN));
        OK(dla_matrix_set_diagonal(s.a, place_vector(s.type, shifts)));
        OK(dla_matrix_get_diagonal(s.a, diagonal));
        CHECK(dense_equal(column_of_vector(diagonal), shifts));
    }
}

TEST(packed, norms) {
    SWEEP (40) {
        sample s = draw_sample(draw_size(30));
        bool unit = draw(0, 1), spoilt = s.whole.rows > 0 && draw(0, 5) == 0;
        if (spoilt)
            OK(dla_matrix_set(s.a, s.whole.rows / 2, s.whole.rows / 2, NAN));
        dla_matrix *whole = lay(dla_world(), s.type, NULL, values_of_any(s.a));
        for (dla_norm_kind kind = DLA_NORM_ONE; kind <= DLA_NORM_MAX; kind++) {
            double norms[2][2];
            const dla_matrix *both[] = {s.a, whole};
            for (int i = 0; i < 2; i++) {
                OK(dla_norm(kind, both[i], &norms[0][i]));
                OK(s.kind == DLA_STRUCTURE_HERMITIAN
                       ? dla_norm_hermitian(kind, s.part, both[i], &norms[1][i])
                       : dla_norm_triangular(kind, s.part, unit ? DLA_UNIT : DLA_NON_UNIT, both[i],
                                             &norms[1][i]));
            }
            CHECK(isnan(norms[0][0]) == spoilt);
            for (int i = 0; i < 2; i++)
                CHECK(isnan(norms[i][1])
                          ? isnan(norms[i][0])
                          : fabs(norms[i][0] - norms[i][1]) <= 30 * epsilon_of(s.type) * norms[i][1]);
        }
    }
}

TEST(packed, files) {
    SWEEP (24) {
        sample s = draw_sample(draw_size(30));
        bool npy = draw(0, 1);
        dla_write_options options = {.c_order = npy && draw(0, 1),
                                     .format = npy ? 0 : (dla_file_format)draw(0, 1)};
        if (!npy && s.kind != DLA_STRUCTURE_TRIANGULAR && draw(0, 1))
            options.symmetry = s.kind == DLA_STRUCTURE_HERMITIAN ? DLA_HERMITIAN : DLA_SYMMETRIC;
        const char *path = temporary_path(npy ? "a.npy" : "a.mtx");
        OK(dla_matrix_write(s.a, path, &options));
        CHECK(dense_equal(read_values(path, s.type), s.whole));
        dla_grid *grid = draw_grid();
        dla_layout layout = draw_layout(grid);
        dla_structure kind = draw_structure();
        dla_triangle part = draw_triangle();
        dla_matrix *read;
        OK(dla_matrix_read_packed(grid, path, s.type, kind, part, &layout, &read));
        CHECK(dense_equal(values_of_any(keep(read)), whole_of(kind, part, s.whole)));
    }
}

/* However it was set, a triangular product sees the diagonal that the matrix stands for. */
TEST(packed, hermitian_diagonal_is_real) {
    SWEEP (5) {
        int64_t n = draw(1, 9);
        dense values = dense_random(DLA_C128, n, n), column = dense_random(DLA_C128, n, 1);
        dla_matrix *a = place_packed(DLA_C128, DLA_STRUCTURE_HERMITIAN, DLA_LOWER, values);
        dla_vector *x = place_vector(DLA_C128, column);
        if (sweep_case == 1)
            OK(dla_matrix_fill_random(a, 1));
        if (sweep_case == 2)
            OK(dla_matrix_fill_constant(a, 1 + I));
        if (sweep_case == 3)
            OK(dla_matrix_set_diagonal(a, x));
        if (sweep_case == 4) {
            OK(dla_packed_from_dense(place(NULL, DLA_C128, values), DLA_STRUCTURE_HERMITIAN, DLA_LOWER, &a));
            keep(a);
        }
        FAILS(dla_add_diagonal(1, x, a), DLA_ERR_RANGE, "imaginary");
        FAILS(dla_syr(DLA_LOWER, 1, x, a), DLA_ERR_ARGUMENT, "would not stay");
        OK(dla_trmv(DLA_LOWER, DLA_NO_TRANS, DLA_NON_UNIT, a, x));
        CHECK_CLOSE(DLA_C128, column_of_vector(x),
                    dense_product(dense_triangle(values_of_any(a), DLA_LOWER, 0), column), n);
    }
}

BRIEF_TEST(packed, memory_and_refusals) {
    enum { N = 600 };
    dla_matrix *a, *none,
        *small = place_packed(DLA_C128, DLA_STRUCTURE_HERMITIAN, DLA_LOWER, dense_identity(4));
    int64_t bytes = -dlai_bytes_held();
    OK(dla_matrix_create_packed(dla_world(), DLA_F64, N, DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, NULL, &a));
    bytes += dlai_bytes_held();
    OK(dla_grid_sum(dla_world(), DLA_SCOPE_ALL, DLA_I64, &bytes, 1));
    CHECK_BELOW((double)bytes, 0.52 * 8 * N * N);
    keep(a);
    FAILS(dla_svd(a, (double[N]){0}, NULL, NULL), DLA_ERR_UNSUPPORTED, "dla_packed_to_dense");
    FAILS(dla_eigh(a, (double[N]){0}, NULL, NULL, NULL), DLA_ERR_UNSUPPORTED, "packed");
    CHECK(dla_matrix_view(a, 0, 0, 1, 1, &none) == DLA_ERR_UNSUPPORTED);
    FAILS(dla_norm_symmetric(DLA_NORM_ONE, DLA_UPPER, a, &(double){0}), DLA_ERR_ARGUMENT,
          "its lower triangle");
    FAILS(dla_shift_diagonal(I, small), DLA_ERR_ARGUMENT, "stays Hermitian");
    FAILS(dla_band_to_dense(small, small), DLA_ERR_UNSUPPORTED, "packed");
    FAILS(dla_scale(I, small), DLA_ERR_ARGUMENT, "stays Hermitian");
    FAILS(dla_add(DLA_NO_TRANS, I, small, 1, small), DLA_ERR_ARGUMENT, "stays Hermitian");
    FAILS(dla_add(DLA_NO_TRANS, 1,
                  place_packed(DLA_C128, DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, dense_identity(4)), 1, small),
          DLA_ERR_ARGUMENT, "unlike structures");
    FAILS(dla_matrix_create_packed(dla_world(), DLA_F64, 3, (dla_structure)DLA_LOWER, DLA_LOWER, NULL, &none),
          DLA_ERR_ARGUMENT, "structure");
    const char twice[] = "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n";
    const char wide[] = "%%MatrixMarket matrix array real general\n1 2\n1\n2\n";
    for (dla_triangle part = DLA_LOWER; part <= DLA_UPPER; part++)
        FAILS(dla_matrix_read_packed(dla_world(), temporary_file("a.mtx", twice, sizeof twice - 1), DLA_F64,
                                     DLA_STRUCTURE_SYMMETRIC, part, NULL, &none),
              DLA_ERR_FORMAT, "both listed");
    FAILS(dla_matrix_read_packed(dla_world(), temporary_file("b.mtx", wide, sizeof wide - 1), DLA_F64,
                                 DLA_STRUCTURE_SYMMETRIC, DLA_LOWER, NULL, &none),
          DLA_ERR_ARGUMENT, "square");
    OK(dla_matrix_write(small, temporary_path("a.npy"), NULL));
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_read_packed(dla_world(), temporary_path("a.npy"), DLA_C64,
                                                        DLA_STRUCTURE_HERMITIAN, DLA_UPPER, NULL, &a));
    CHECK(dense_equal(values_of_any(keep(a)), dense_identity(4)));
}
