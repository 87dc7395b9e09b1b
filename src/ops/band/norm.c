/* Norms of a band matrix, or of the symmetric, Hermitian or triangular one that one of its triangles defines.
 */
#include "dist/move/messages.h"
#include "ops/band/band.h"

typedef struct band_norm {
    call *c;
    dla_norm_kind kind;
    structure form;
    const band *band;
    span diagonals; /* the rows of the storage that count, apart from `main` */
    block main;     /* a row of this process's diagonal entries, unless the matrix is general */
    double *sums;   /* one for each of this process's columns, which include its rows */
    block received;
} band_norm;

static block counted(const band_norm *p) {
    return block_rows(p->band->stored, p->diagonals.start, p->diagonals.end);
}

static double largest_everywhere(call *c, block mine) {
    return largest_of_all(c->comm, dlai_block_largest_magnitude(mine));
}

static block sums_of(const band_norm *p) {
    return block_of_doubles(p->sums, p->band->stored.cols);
}

static void add_magnitudes(const band_norm *p, block entries, bool by_row, int64_t index) {

    dlai_block_sum_magnitudes(entries, by_row, p->sums + (index - band_cols(p->band).start));
}

static void sum_rows(const band_norm *p) {
    const band *b = p->band;
    span cols = band_cols(b);
    for (int64_t col = cols.start; col < cols.end; col++) {
        span rows;
        block column = band_column(b, col, &rows);
        int64_t start = max64(rows.start, col - b->upper + p->diagonals.start);
        int64_t end = max64(start, min64(rows.end, col - b->upper + p->diagonals.end));
        add_magnitudes(p, block_rows(column, start - rows.start, end - rows.start), true, start);
    }
}

/* The later part completes the sums of the shared columns; what the earlier one keeps is no larger. */
static void pass_shared_sums(const band_norm *p) {
    const band *b = p->band;
    int next = b->part + 1 < b->parts ? b->part + 1 : b->part;
    int previous = b->part > 0 ? b->part - 1 : b->part;
    block sent =
        block_rows(sums_of(p), sums_of(p).rows - (next > b->part ? p->received.rows : 0), sums_of(p).rows);
    block received = block_rows(p->received, 0, previous < b->part ? p->received.rows : 0);
    swap_blocks(b->grid->group->all, CHANNEL_ROWS, band_rank_of_part(b, next), sent,
                band_rank_of_part(b, previous), received);
    dlai_block_add(1, received, 1, block_rows(sums_of(p), 0, received.rows));
}

static double largest_sum(const band_norm *p) {

    if (p->band->part >= 0) {
        if (p->kind == DLA_NORM_ONE || is_mirrored(p->form))
            add_magnitudes(p, counted(p), false, band_cols(p->band).start);
        if (p->kind == DLA_NORM_INF || is_mirrored(p->form))
            sum_rows(p);
        add_magnitudes(p, p->main, false, band_rows(p->band).start);
        pass_shared_sums(p);
    }
    return largest_everywhere(p->c, sums_of(p));
}

static double largest_entry(const band_norm *p) {
    double off_diagonal = largest_everywhere(p->c, counted(p));
    double on_diagonal = largest_everywhere(p->c, p->main);
    return isnan(off_diagonal) || off_diagonal > on_diagonal ? off_diagonal : on_diagonal;
}

static double frobenius(const band_norm *p) {
    double largest = largest_entry(p);
    if (largest == 0 || !isfinite(largest))
        return largest;
    double scale = scale_for_squares(largest);
    double sum = (1 + is_mirrored(p->form)) * dlai_block_sum_squares(counted(p), scale) +
                 dlai_block_sum_squares(p->main, scale);
    sum_across(p->c->comm, block_of_doubles(&sum, 1));
    return sqrt(sum) / scale;
}

/* A copy, where the diagonal does not count as it is stored. A step. */
static block main_diagonal(call *c, const band *b, structure form) {
    block row = band_diagonal(b, 0, band_rows(b));
    if (!form.shape.unit && !(form.kind == STRUCTURE_HERMITIAN && type_is_complex(row.type)))
        return row;
    block copy = block_scratch(c, row.type, 1, row.cols);
    if (call_runs(c) && form.shape.unit) {
        dlai_block_fill(copy, 1);
    } else if (call_runs(c)) {
        block_copy(row, copy);
        dlai_block_make_real(copy);
    }
    return copy;
}

double dlai_band_norm(call *c, dla_norm_kind kind, structure of_a, const dla_matrix *a) {
    RELEASE_ON_RETURN(c);
    const band *b = matrix_band(a);
    band_norm p = {c, kind, of_a, b, {0, b->stored.rows}, .main = block_cols(b->stored, 0, 0)};
    if (of_a.kind != STRUCTURE_GENERAL) {
        p.diagonals = of_a.shape.lower ? (span){b->upper + 1, b->stored.rows} : (span){0, b->upper};
        p.main = main_diagonal(c, b, of_a);
    }
    bool sums = kind == DLA_NORM_ONE || kind == DLA_NORM_INF;
    p.sums = dlai_call_zeros(c, sums ? b->stored.cols : 0, sizeof *p.sums);
    p.received = block_scratch(c, DLA_F64, b->lower + b->upper, 1);
    return call_prepares(c)       ? 0
           : sums                 ? largest_sum(&p)
           : kind == DLA_NORM_MAX ? largest_entry(&p)
                                  : frobenius(&p);
}
