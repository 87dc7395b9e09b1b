/* Norms of a band matrix, or of the symmetric, Hermitian or triangular one that one of its triangles defines.
 */
#include "ops/band/band.h"

typedef struct band_norm {
    job job;
    call *c;
    dla_norm_kind kind;
    structure form;
    const band *band;
    span diagonals; /* the rows of the storage that count, apart from `main` */
    block main;     /* a row of this process's diagonal entries, unless the matrix is general */
    block sums, received;
    double *result;
} band_norm;

static bool is_mirrored(structure form) {
    return form.kind == STRUCTURE_SYMMETRIC || form.kind == STRUCTURE_HERMITIAN;
}

static block counted(const band_norm *p) {
    return block_rows(p->band->stored, p->diagonals.start, p->diagonals.end);
}

static double largest_everywhere(call *c, block mine) {
    double largest = dlai_block_largest_magnitude(mine);
    dlai_comm_allreduce(c->comm, REDUCE_MAX, DLA_F64, &largest, 1);
    return largest;
}

/* There is a sum for each of this process's columns, and those include its rows. */
static void add_magnitudes(const band_norm *p, block entries, bool by_row, int64_t index) {
    double *sums = (double *)(void *)p->sums.data;

    dlai_block_sum_magnitudes(entries, by_row, sums + (index - band_cols(p->band).start));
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
    block sent = block_rows(p->sums, p->sums.rows - (next > b->part ? p->received.rows : 0), p->sums.rows);
    block received = block_rows(p->received, 0, previous < b->part ? p->received.rows : 0);
    comm_swap(b->grid->group->all, CHANNEL_ROWS, band_rank_of_part(b, next), sent.data, block_bytes(sent),
              band_rank_of_part(b, previous), received.data, block_bytes(received));
    dlai_block_add(1, received, 1, block_rows(p->sums, 0, received.rows));
}

static double largest_sum(const band_norm *p) {
    dlai_block_fill(p->sums, 0);
    if (p->band->part >= 0) {
        if (p->kind == DLA_NORM_ONE || is_mirrored(p->form))
            add_magnitudes(p, counted(p), false, band_cols(p->band).start);
        if (p->kind == DLA_NORM_INF || is_mirrored(p->form))
            sum_rows(p);
        add_magnitudes(p, p->main, false, band_rows(p->band).start);
        pass_shared_sums(p);
    }
    return largest_everywhere(p->c, p->sums);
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
    dlai_comm_allreduce(p->c->comm, REDUCE_SUM, DLA_F64, &sum, 1);
    return sqrt(sum) / scale;
}

static void measure(job *self) {
    const band_norm *p = (band_norm *)self;
    *p->result = p->kind == DLA_NORM_MAX         ? largest_entry(p)
                 : p->kind == DLA_NORM_FROBENIUS ? frobenius(p)
                                                 : largest_sum(p);
}

/* Ones are a single one over and over, and real parts are every other real number. */
static block main_diagonal(const band *b, structure form) {
    static double one = 1;
    block row = band_diagonal(b, 0, band_rows(b));
    if (form.shape.unit)
        return (block){DLA_F64, (char *)&one, 1, row.cols, .ld = 0};
    if (form.kind == STRUCTURE_HERMITIAN && type_is_complex(row.type))
        return (block){type_is_single(row.type) ? DLA_F32 : DLA_F64, row.data, 1, row.cols, .ld = 2 * row.ld};
    return row;
}

job *dlai_band_norm_prepare(call *c, dla_norm_kind kind, structure of_b, const band *b, double *norm) {
    band_norm *p = dlai_call_scratch(c, 1, sizeof *p);
    if (!p)
        return NULL;
    *p = (band_norm){{measure}, c, kind, of_b, b, {0, b->stored.rows}, .result = norm};
    if (of_b.kind != STRUCTURE_GENERAL) {
        p->diagonals = of_b.shape.lower ? (span){b->upper + 1, b->stored.rows} : (span){0, b->upper};
        p->main = main_diagonal(b, of_b);
    }
    if (kind == DLA_NORM_ONE || kind == DLA_NORM_INF) {
        p->sums = block_scratch(c, DLA_F64, b->stored.cols, 1);
        p->received = block_scratch(c, DLA_F64, b->lower + b->upper, 1);
    }
    return &p->job;
}
