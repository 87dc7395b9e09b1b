/* Tallies and weighted copies of a band matrix. Each part holds the numbers that go with its own rows, and
 * with the columns of the same indices. The other columns that it reaches, its fringes, are its neighbours'.
 */
#include "dist/move/messages.h"
#include "ops/band/band.h"

enum { LONGEST_MESSAGE = 256 };

typedef struct pass {
    const band *from, *to; /* without `to`, it is a tally */
    tally kind;
    weighting w;
    double *first, *second;
} pass;

static double *results_by_col(const pass *p) {
    return p->kind == TALLY_ROW_SUMS ? NULL : p->second;
}

/* The two arrays start at the first of the columns, and may be NULL. */
static void visit(const pass *p, span cols, const double *weights, double *results) {
    int64_t first_row = band_rows(p->from).start;
    for (int64_t j = 0; j < span_length(cols); j++) {
        span rows;
        block column = band_column(p->from, cols.start + j, &rows);
        int64_t i = rows.start - first_row;
        weighting w = {p->w.rows ? p->w.rows + i : NULL, weights ? weights + j : NULL};
        if (p->to)
            dlai_block_weigh(column, w, false, band_column(p->to, cols.start + j, &rows));
        else
            dlai_block_tally(p->kind, column, w, p->first ? p->first + i : NULL,
                             results     ? results + j
                             : p->second ? p->second + i
                                         : NULL);
    }
}

/* Sends to the part `step` further on, and receives from the one as far back. Returns how many came. */
static int64_t shift(const band *b, int step, const double *sent, double *received, int64_t count) {
    bool sends = b->part + step >= 0 && b->part + step < b->parts;
    bool receives = b->part - step >= 0 && b->part - step < b->parts;
    swap_blocks(b->grid->group->all, CHANNEL_ROWS, band_rank_of_part(b, b->part + (sends ? step : 0)),
                block_of_doubles((double *)sent, sends ? count : 0),
                band_rank_of_part(b, b->part - (receives ? step : 0)),
                block_of_doubles(received, receives ? count : 0));
    return receives ? count : 0;
}

/* Visits some columns of the fringe on one side, -1 or 1, while the neighbour on the other side visits as
 * many of this part's, from the local index `lent` on. */
static void visit_fringe(const pass *p, int side, span cols, int64_t lent) {
    const band *b = p->from;
    int64_t count = span_length(cols);
    double received[LONGEST_MESSAGE], results[LONGEST_MESSAGE] = {0}, *own = results_by_col(p);
    if (p->w.cols)
        shift(b, -side, p->w.cols + lent, received, count);
    if (cols.start >= 0 && cols.end <= b->n)
        visit(p, cols, p->w.cols ? received : NULL, own ? results : NULL);
    if (!own)
        return;
    count = shift(b, side, results, received, count);
    for (int64_t j = 0; j < count; j++)
        own[lent + j] =
            p->kind == TALLY_MAXIMA ? fmax(own[lent + j], received[j]) : own[lent + j] + received[j];
}

static void visit_fringes(const pass *p, int side) {
    const band *b = p->from;
    span mine = band_rows(b);
    int64_t width = b->parts == 1 ? 0 : side < 0 ? b->lower : b->upper;
    int64_t start = side < 0 ? mine.start - width : mine.end, lent = side < 0 ? span_length(mine) - width : 0;
    int64_t most = min64(LONGEST_MESSAGE, dlai_tuning.band_part_rows);
    for (int64_t done = 0; done < width; done += most)
        visit_fringe(p, side, (span){start + done, start + min64(width, done + most)}, lent + done);
}

static void run(const pass *p) {
    if (p->from->part < 0)
        return;
    visit_fringes(p, -1);
    visit(p, band_rows(p->from), p->w.cols, results_by_col(p));
    visit_fringes(p, 1);
}

void dlai_band_tally(call *c, tally kind, const dla_matrix *a, weighting w, double *first, double *second) {
    (void)c;
    const band *b = matrix_band(a);
    dlai_block_fill(block_of_doubles(first, first ? span_length(band_rows(b)) : 0), 0);
    dlai_block_fill(block_of_doubles(second, second ? span_length(band_rows(b)) : 0), 0);
    run(&(pass){b, NULL, kind, w, first, second});
}

void dlai_band_weigh(const dla_matrix *from, weighting w, const dla_matrix *to) {
    run(&(pass){matrix_band(from), matrix_band(to), .w = w});
}
