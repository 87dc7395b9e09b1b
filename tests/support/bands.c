#include "support/bands.h"

#include "core/block/entries.h"
#include "core/settings.h"

band_sample random_band(dla_type type, int64_t n, int64_t lower, int64_t upper) {
    band_sample s = {type, lower, upper, dense_random(type, n, n)};
    EACH (s.values, i, j)
        if (i - j > lower || j - i > upper)
            AT(s.values, i, j) = 0;
    return s;
}

band_sample draw_band(void) {
    bool is_tridiagonal = draw(0, 3) == 0;
    int64_t widest = draw(0, 4) ? 3 : 15;
    int64_t lower = is_tridiagonal ? 1 : draw(0, widest);
    int64_t upper = is_tridiagonal ? 1 : draw(0, widest);
    dlai_tuning.band_part_rows = draw(1, 6);
    return random_band(draw_type(), draw(0, 3) ? draw(40, 150) : draw_size(40), lower, upper);
}

void *band_array(band_sample s, int64_t ld, dla_scalar corner) {
    int64_t n = s.values.rows;
    block array = block_packed(s.type, case_memory(ld * n, type_size(s.type)), ld, n);
    dlai_block_fill(array, corner);
    EACH (s.values, i, j)
        if (i - j <= s.lower && j - i <= s.upper)
            dlai_block_set(array, s.upper + i - j, j, AT(s.values, i, j));
    return array.data;
}

dla_matrix *place_band(dla_grid *grid, band_sample s) {
    dla_matrix *a;
    grid = grid ? grid : draw(0, 1) ? dla_world() : draw_grid();
    OK(dla_matrix_create_band(grid, s.type, s.values.rows, s.lower, s.upper, &a));
    int64_t ld = s.lower + s.upper + draw(1, 2);
    OK(dla_band_scatter(keep(a), (int)draw(DLA_ALL_RANKS, dla_grid_size(grid) - 1), band_array(s, ld, NAN),
                        ld));
    return a;
}

dense values_of_band(const dla_matrix *a) {
    int64_t n = dla_matrix_rows(a);
    dla_matrix *copy = place(NULL, dla_matrix_type(a), dense_constant(n, n, NAN));
    OK(dla_band_to_dense(a, copy));
    return values_of(copy);
}

/* Random band matrices are often singular to working precision. With a dominant entry in each row and column,
 * beside the diagonal wherever there is room, they are not; and they still need pivoting. */
band_sample draw_general_band(void) {
    band_sample s = draw_band();
    int64_t n = s.values.rows;
    for (int64_t i = 0; i < n; i++) {
        int64_t j = s.lower > 0 && s.upper > 0 && i + 1 < n && draw(0, 3) ? i + 1 : i;
        double size = (double)(s.lower + s.upper + 2);
        AT(s.values, i, i) = AT(s.values, j, j) = 0;
        AT(s.values, i, j) = draw(0, 1) ? size : -size;
        AT(s.values, j, i) = draw(0, 1) ? size : -size;
        i = j;
    }
    return s;
}

dense make_definite_band(band_sample *stored, dla_triangle part) {
    dense half = dense_triangle(stored->values, part, 0);
    dense whole = dense_sum(1, half, 1, dense_op(DLA_CONJ_TRANS, half));
    for (int64_t i = 0; i < whole.rows; i++)
        AT(whole, i, i) = (double)(3 * (part == DLA_LOWER ? stored->lower : stored->upper) + draw(1, 3));
    stored->values = dense_triangle(whole, part, NAN);
    return whole;
}

band_sample toeplitz(dla_type type, int64_t n, double below, double on, double above) {
    band_sample s = random_band(type, n, 1, 1);
    EACH (s.values, i, j)
        AT(s.values, i, j) = i == j ? on : i == j + 1 ? below : i + 1 == j ? above : 0;
    s.values = dense_rounded(type, s.values);
    return s;
}
