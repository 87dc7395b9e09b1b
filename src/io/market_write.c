/* Rank 0 writes the matrix strip by strip, after a first pass where the header makes claims about it. */
#include "core/progress.h"
#include "io/market.h"
#include "io/numbers.h"
#include "io/replacement.h"
#include "io/strips.h"
#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

typedef struct writer {
    call *c;
    market_header header;
    strips entries, mirrors;
    replacement output;
    gzFile file;
} writer;

typedef void (*entry_visitor)(writer *w, int64_t row, int64_t col, dla_scalar value);

static void visit_piece(writer *w, entry_visitor visit) {
    const strips *s = &w->entries;
    for (int64_t j = 0; j < s->piece.cols && w->c->comm.rank == 0; j++)
        for (int64_t i = 0; i < s->piece.rows && call_ok(w->c); i++)
            visit(w, s->row + i, s->col + j, dlai_block_get(s->piece, i, j));
}

static bool is_stored(const market_header *h, int64_t row, int64_t col, dla_scalar value) {
    return row >= first_stored_row(h, col) && (h->format == DLA_FORMAT_ARRAY || value != 0);
}

static bool has_symmetry(const writer *w, int64_t row, int64_t col, dla_scalar value) {
    const strips *s = &w->mirrors;
    if (w->header.symmetry == DLA_GENERAL)
        return true;
    if (row == col && w->header.symmetry != DLA_SYMMETRIC)
        return w->header.symmetry == DLA_HERMITIAN ? cimag(value) == 0 : value == 0;
    dla_scalar expected =
        mirrored_value(w->header.symmetry, dlai_block_get(s->piece, row - s->row, col - s->col));
    return scalars_same(value, expected);
}

static bool has_field(dla_file_field field, dla_scalar value) {
    if (field == DLA_FIELD_INTEGER)
        return value == floor(creal(value)) && isfinite(creal(value));
    return field != DLA_FIELD_REAL || cimag(value) == 0;
}

static void survey_entry(writer *w, int64_t row, int64_t col, dla_scalar value) {
    market_header *h = &w->header;
    const char *lacking = !has_field(h->field, value)         ? dlai_field_words[h->field]
                          : !has_symmetry(w, row, col, value) ? dlai_symmetry_words[h->symmetry]
                                                              : NULL;
    if (lacking)
        dlai_fail_at(&w->c->failure, DLA_ERR_ARGUMENT, row, col,
                     "the matrix is not %s: see entry (%" PRI_INDEX ", %" PRI_INDEX ")", lacking, row, col);
    h->entries += is_stored(h, row, col, value);
}

static void survey(writer *w) {
    while (dlai_strips_next(w->c, &w->entries)) {
        if (w->header.symmetry != DLA_GENERAL)
            dlai_strips_next(w->c, &w->mirrors);
        visit_piece(w, survey_entry);
    }
}

static void write_entry(writer *w, int64_t row, int64_t col, dla_scalar value) {
    const market_header *h = &w->header;
    if (!is_stored(h, row, col, value))
        return;
    char position[48] = "";
    if (h->format == DLA_FORMAT_COORDINATE)
        snprintf(position, sizeof position, "%" PRId64 " %" PRId64 "%s", row + 1, col + 1,
                 h->field == DLA_FIELD_PATTERN ? "" : " ");
    int digits = type_is_single(w->entries.a.type) ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    int written;
    if (h->field == DLA_FIELD_COMPLEX)
        written = gzprintf(w->file, "%s%.*g %.*g\n", position, digits, creal(value), digits, cimag(value));
    else if (h->field == DLA_FIELD_REAL)
        written = gzprintf(w->file, "%s%.*g\n", position, digits, creal(value));
    else if (h->field == DLA_FIELD_INTEGER)
        written = gzprintf(w->file, "%s%.0f\n", position, creal(value));
    else
        written = gzprintf(w->file, "%s\n", position);
    if (written <= 0)
        dlai_fail_to_write(&w->c->failure, w->output.path);
}

static void start_file(writer *w, const char *path) {
    const market_header *h = &w->header;
    if (!dlai_replacement_open(&w->c->failure, &w->output, path, true))
        return;
    const char *suffix = strrchr(path, '.');
    w->file = gzdopen(dup(w->output.descriptor), suffix && strcasecmp(suffix, ".gz") == 0 ? "wb" : "wbT");
    if (!w->file) {
        dlai_fail_to_write(&w->c->failure, path);
        return;
    }
    gzprintf(w->file, "%%%%MatrixMarket matrix %s %s %s\n%" PRId64 " %" PRId64, dlai_format_words[h->format],
             dlai_field_words[h->field], dlai_symmetry_words[h->symmetry], h->rows, h->cols);
    if (h->format == DLA_FORMAT_COORDINATE)
        gzprintf(w->file, " %" PRId64, h->entries);
    gzputc(w->file, '\n');
}

static void write_file(writer *w, const char *path) {
    call *c = w->c;
    w->output.descriptor = -1;
    if (c->comm.rank == 0 && call_ok(c))
        start_file(w, path);
    while (dlai_call_agree(c) && dlai_strips_next(c, &w->entries)) {
        dlai_progress("write", (double)w->entries.col / (double)w->header.cols);
        visit_piece(w, write_entry);
    }
    if (w->file && gzclose(w->file) != Z_OK)
        dlai_fail_to_write(&c->failure, path);
    dlai_replacement_close(&c->failure, &w->output);
}

void dlai_market_write(call *c, const char *path, const dla_matrix *matrix,
                       const dla_write_options *options) {
    view a = matrix->view;
    dla_file_field own_field = type_is_complex(a.type) ? DLA_FIELD_COMPLEX : DLA_FIELD_REAL;
    writer w = {.c = c, .entries = dlai_strips_prepare(c, DLA_NO_TRANS, matrix)};
    market_header *h = &w.header;
    *h = (market_header){options->format, options->field ? options->field : own_field, options->symmetry,
                         .rows = a.rows.length, .cols = a.cols.length};
    if (h->symmetry != DLA_GENERAL)
        w.mirrors = dlai_strips_prepare(c, DLA_TRANS, matrix);
    locale_t previous = dlai_enter_c_locale(&c->failure);
    if (dlai_call_agree(c)) {
        if (h->format != DLA_FORMAT_ARRAY || h->field != own_field || h->symmetry != DLA_GENERAL)
            survey(&w);
        if (h->symmetry == DLA_HERMITIAN && h->field != DLA_FIELD_COMPLEX)
            h->symmetry = DLA_SYMMETRIC; /* the format has no real Hermitian matrices */
        write_file(&w, path);
    }
    dlai_leave_c_locale(previous);
}
