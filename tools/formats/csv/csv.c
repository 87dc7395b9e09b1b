/* Delimited text. It is read twice: for its size and its faults, and then for its entries. */
#include "formats/csv/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static records input;
static table found;
static gzFile output;
static char output_delimiter;

static bool open_table(array_file *f) {
    if (!open_records(&input, f) || !survey_table(&input, &found))
        return false;
    f->array = (array){type_of(false, found.is_complex), found.rows,         found.cols, .by_rows = true,
                       .is_flat = found.cols == 1,       .may_be_flat = true};
    input.dialect.skipped_rows = found.first_row.line - 1;
    return rewind_records(&input);
}

static bool read_tile(array_file *f, tile t) {
    double *next = t.data;
    for (int64_t i = 0; i < t.rows; i++) {
        bool is_same = t.col > 0 || (next_record(&input) && input.extent.last == found.first_row.last);
        for (int64_t j = t.col; j < t.col + t.cols; j++) {
            cell c = parse_cell(cell_text(&input, found.first_row.first + found.has_labels + j));
            if (!is_same || c.kind != CELL_NUMBER || c.is_complex > found.is_complex)
                return fail(f, "it changed while it was read");
            *next++ = c.real;
            if (found.is_complex)
                *next++ = c.imaginary;
        }
    }
    return true;
}

static bool create(array_file *f, const char *draft) {
    if (f->array.rows == 0 || f->array.cols == 0)
        return fail_to_write(f, "text cannot show the size of a matrix without entries");
    f->array.by_rows = true;
    output_delimiter = (char)(matches("\\.csv(\\.gz)?$", f->path)   ? ','
                              : matches("\\.tsv(\\.gz)?$", f->path) ? '\t'
                                                                    : ' ');
    output = gzopen(draft, matches("\\.gz$", f->path) ? "abe" : "abeT");
    return output || fail_to_write(f, NULL);
}

/* It reads back exactly as a double. A whole number gets a point, so that no row looks like a header. */
static int spell(char *text, double value, bool has_sign) {
    int length = sprintf(text, has_sign ? "%+.15g" : "%.15g", value);
    if (strtod(text, NULL) != value)
        length = sprintf(text, has_sign ? "%+.17g" : "%.17g", value);
    return strpbrk(text, ".en") ? length : length + sprintf(text + length, ".0");
}

static bool write_tile(array_file *f, tile t) {
    dla_type type = f->array.type;
    for (int64_t k = 0, part = 0; k < t.rows * t.cols; k++) {
        char text[80];
        int length = spell(text, get_part(type, t.data, part++), false);
        if (is_complex(type)) {
            length += spell(text + length, get_part(type, t.data, part++), true);
            text[length++] = 'j';
        }
        text[length++] = (char)(t.col + k % t.cols + 1 < f->array.cols ? output_delimiter : '\n');
        if (gzwrite(output, text, (unsigned)length) != length)
            return fail_to_write(f, NULL);
    }
    return true;
}

static bool finish(array_file *f, const char *draft) {
    (void)draft;
    int status = gzclose(output);
    output = NULL;
    return status == Z_OK || fail_to_write(f, NULL);
}

static void close_table(void) {
    close_records(&input);
    gzclose(output);
    output = NULL;
}

__attribute__((constructor)) static void add_format(void) {
    static const codec csv = {.open = open_table,
                              .read = read_tile,
                              .create = create,
                              .write = write_tile,
                              .finish = finish,
                              .close = close_table};
    formats[FORMAT_CSV].codec = &csv;
}
