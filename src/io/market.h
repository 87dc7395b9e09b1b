/* The Matrix Market format: its header, and a parser that yields one entry at a time on one process. */
#pragma once

#include "dist/handles/matrix.h"
#include "io/lines.h"

typedef struct market_header {
    dla_file_format format;
    dla_file_field field;
    dla_symmetry symmetry;
    int64_t rows, cols, entries;
    int64_t line;        /* that holds the sizes */
    bool has_one_index;  /* a vector's entries name no column */
    bool lists_diagonal; /* of a skew-symmetric array, as SciPy and MATLAB may against the format's rules */
} market_header;

/* The banner's words, by enumeration value. */
extern const char *const dlai_format_words[2];
extern const char *const dlai_field_words[5];
extern const char *const dlai_symmetry_words[4];

/* The first row that an array file stores of a column. */
static inline int64_t first_stored_row(const market_header *h, int64_t col) {
    return h->symmetry == DLA_GENERAL ? 0 : col + (h->symmetry == DLA_SKEW_SYMMETRIC && !h->lists_diagonal);
}

/* The entry across the diagonal. */
static inline dla_scalar mirrored_value(dla_symmetry symmetry, dla_scalar value) {
    return symmetry == DLA_HERMITIAN ? conj(value) : symmetry == DLA_SKEW_SYMMETRIC ? -value : value;
}

typedef struct market_parser {
    line_reader *lines;
    market_header header;
    int64_t done;     /* entries so far */
    int64_t row, col; /* the latest entry, counted from 0 */
    dla_scalar value;
    bool may_be_cut; /* the file ends in that entry's line */
    char *rest;      /* of the current line */
} market_parser;

/* Both need the C locale. The second returns false after a failure, and once it has checked that nothing
 * follows the last entry. */
bool dlai_market_start(market_parser *p, line_reader *lines);
bool dlai_market_next(market_parser *p);

static inline dla_type market_type(const market_header *h, dla_type wanted) {
    return wanted != DLA_DEFAULT_TYPE ? wanted : h->field == DLA_FIELD_COMPLEX ? DLA_C128 : DLA_F64;
}

/* Agrees, and adds the entries that rank 0's parser yields to a matrix of any kind. Sets or
 * forgets the warning. Collective. */
void dlai_market_load(call *c, const char *path, const market_header *h, market_parser *p, dla_matrix *a);

/* The bodies of dla_matrix_read() and dla_matrix_write(). Rank 0 alone has the lines. Collective. */
void dlai_market_read(call *c, const char *path, line_reader *lines, dla_grid *grid, dla_type type,
                      const dla_layout *layout, structure form, dla_matrix *a);
void dlai_market_write(call *c, const char *path, const dla_matrix *matrix, const dla_write_options *options);
