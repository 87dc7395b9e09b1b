#include "io/market.h"
#include "io/numbers.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *const dlai_format_words[2] = {"array", "coordinate"};
const char *const dlai_field_words[5] = {"double", "real", "complex", "integer", "pattern"};
const char *const dlai_symmetry_words[4] = {"general", "symmetric", "skew-symmetric", "hermitian"};

/* Spaces, also the no-break ones of text copied from a page, and the mark with which DOS ends a file. */
static size_t blank_length(const char *text) {
    if (*text == ' ' || *text == '\t' || *text == '\f' || *text == '\v' || *text == '\x1a')
        return 1;
    return text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static char *skip_blanks(char *text) {
    while (blank_length(text))
        text += blank_length(text);
    return text;
}

/* NULL at the end of the line. */
static const char *next_word(market_parser *p) {
    char *word = skip_blanks(p->rest);
    for (p->rest = word; *p->rest && !blank_length(p->rest);)
        p->rest++;
    size_t gap = blank_length(p->rest);
    *p->rest = '\0';
    p->rest += gap;
    return *word ? word : NULL;
}

static bool line_is_spent(market_parser *p) {
    p->rest = skip_blanks(p->rest);
    return *p->rest == '\0' || *p->rest == '%';
}

/* Passes blank lines and comments. */
static bool find_content(market_parser *p) {
    while (line_is_spent(p)) {
        if (!dlai_lines_next(p->lines))
            return false;
        p->rest = p->lines->text;
        if (p->lines->too_long && *skip_blanks(p->rest) != '%')
            return MALFORMED(p->lines, "the line is longer than %d bytes", MAX_LINE);
    }
    return true;
}

static bool expect_line_end(market_parser *p, const char *after) {
    return line_is_spent(p) || MALFORMED(p->lines, "\"%.40s\" is unexpected after %s", next_word(p), after);
}

static int take_choice(market_parser *p, const char *what, const char *const *words, int count) {
    const char *word = next_word(p);
    for (int i = 0; word && i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return i;
    return word ? MALFORMED(p->lines, "the banner's %s, \"%.40s\", is unknown", what, word)
                : MALFORMED(p->lines, "the banner lacks the %s", what);
}

/* The field and the symmetry. SciPy's field for unsigned types is its own, and their negation wraps around.
 */
static void take_qualifiers(market_parser *p) {
    static const char unsigned_field[] = "unsigned-";
    market_header *h = &p->header;
    p->rest = skip_blanks(p->rest);
    bool is_unsigned = strncasecmp(p->rest, unsigned_field, strlen(unsigned_field)) == 0;
    p->rest += is_unsigned ? strlen(unsigned_field) : 0;
    h->field = (dla_file_field)max64(DLA_FIELD_REAL, take_choice(p, "field", dlai_field_words, 5));
    if (!h->has_one_index || !line_is_spent(p))
        h->symmetry = (dla_symmetry)take_choice(p, "symmetry", dlai_symmetry_words, 4);
    if (is_unsigned && h->symmetry == DLA_SKEW_SYMMETRIC)
        (void)MALFORMED(p->lines, "unsigned integers cannot be skew-symmetric; save the matrix as general");
}

static bool parse_banner(market_parser *p) {
    static const char *const objects[] = {"matrix", "vector", "mtx" /* from mmwrite.m for MATLAB */};
    const char *word = NULL;
    while (!word && dlai_lines_next(p->lines)) {
        p->rest = p->lines->text;
        word = next_word(p);
    }
    if (!word)
        return MALFORMED(p->lines, "the file is empty");
    if (*word != '%' || strcasecmp(word + strspn(word, "%"), "MatrixMarket") != 0)
        return MALFORMED(p->lines, "not a Matrix Market file: it must begin with %%%%MatrixMarket");
    market_header *h = &p->header;
    h->has_one_index = take_choice(p, "object", objects, 3) == 1;
    h->format = (dla_file_format)take_choice(p, "format", dlai_format_words, 2);
    take_qualifiers(p);
    if (h->field == DLA_FIELD_PATTERN && h->format == DLA_FORMAT_ARRAY)
        return MALFORMED(p->lines, "a pattern needs the coordinate format");
    return expect_line_end(p, "the banner") && p->lines->failure->status == DLA_OK;
}

static const char *expect_word(market_parser *p, const char *what) {
    if (!line_is_spent(p))
        return next_word(p);
    (void)MALFORMED(p->lines, "the %s is missing%s", what,
                    p->lines->unfinished ? "; the file is cut short" : "");
    return NULL;
}

static bool judge(market_parser *p, const char *what, const char *word, const char *fault) {
    return !fault || MALFORMED(p->lines, "the %s \"%.40s\" %s", what, word, fault);
}

static bool take_count(market_parser *p, const char *what, int64_t *count) {
    const char *word = expect_word(p, what);
    return word && judge(p, what, word, dlai_parse_count(word, count));
}

static bool take_real(market_parser *p, const char *what, double *value) {
    const char *word = expect_word(p, what);
    return word && judge(p, what, word, dlai_parse_real(word, value));
}

static bool take_index(market_parser *p, const char *what, int64_t limit, int64_t *index) {
    if (!take_count(p, what, index))
        return false;
    if (*index < 1 || *index > limit)
        return MALFORMED(p->lines, "the %s %" PRId64 " is not between 1 and %" PRId64, what, *index, limit);
    --*index;
    return true;
}

static bool take_matrix_sizes(market_parser *p) {
    market_header *h = &p->header;
    return take_count(p, "row count", &h->rows) && take_count(p, "column count", &h->cols) &&
           (h->format == DLA_FORMAT_ARRAY || take_count(p, "entry count", &h->entries));
}

/* The length, then the entry count unless all are listed. Some writers give a vector a matrix's sizes. */
static bool take_vector_sizes(market_parser *p) {
    market_header *h = &p->header;
    int64_t sizes[3] = {0};
    int of_matrix = h->format == DLA_FORMAT_ARRAY ? 2 : 3;
    int count = 0;
    while (count < of_matrix && !line_is_spent(p))
        if (!take_count(p, "size", &sizes[count++]))
            return false;
    h->has_one_index = count < of_matrix;
    h->rows = sizes[0];
    h->cols = h->has_one_index ? 1 : sizes[1];
    h->entries = sizes[max64(0, count - 1)];
    return true;
}

static bool has_content(char *text) {
    return !line_is_spent(&(market_parser){.rest = text});
}

/* Only the number of entries tells whether a skew-symmetric array lists its diagonal. */
static void count_array_entries(market_parser *p) {
    market_header *h = &p->header;
    int64_t with_diagonal = h->rows * (h->rows + 1) / 2;
    h->entries = h->symmetry == DLA_GENERAL ? h->rows * h->cols : with_diagonal;
    if (h->symmetry != DLA_SKEW_SYMMETRIC)
        return;
    h->lists_diagonal = dlai_lines_count_ahead(p->lines, has_content) == with_diagonal;
    h->entries -= h->lists_diagonal ? 0 : h->rows;
    p->rest = p->lines->text;
    *p->rest = '\0';
}

static bool parse_sizes(market_parser *p) {
    market_header *h = &p->header;
    if (!find_content(p))
        return MALFORMED(p->lines, "the file ends before the line of sizes");
    h->line = p->lines->number;
    if (!(h->has_one_index ? take_vector_sizes : take_matrix_sizes)(p) || !expect_line_end(p, "the sizes"))
        return false;
    if (max64(h->rows, h->cols) > MAX_DIMENSION)
        return MALFORMED(p->lines, "%" PRId64 " x %" PRId64 " is beyond the limit of %d rows or columns",
                         h->rows, h->cols, MAX_DIMENSION);
    if (h->symmetry != DLA_GENERAL && h->rows != h->cols)
        return MALFORMED(p->lines, "a %s matrix must be square", dlai_symmetry_words[h->symmetry]);
    if (h->format == DLA_FORMAT_ARRAY)
        count_array_entries(p);
    return p->lines->failure->status == DLA_OK;
}

bool dlai_market_start(market_parser *p, line_reader *lines) {
    *p = (market_parser){.lines = lines};
    if (!parse_banner(p) || !parse_sizes(p))
        return false;
    p->row = first_stored_row(&p->header, 0) - 1;
    return true;
}

static bool take_position(market_parser *p) {
    const market_header *h = &p->header;
    if (h->format == DLA_FORMAT_COORDINATE)
        return take_index(p, "row", h->rows, &p->row) &&
               (h->has_one_index || take_index(p, "column", h->cols, &p->col));
    if (++p->row == h->rows)
        p->row = first_stored_row(h, ++p->col);
    return true;
}

/* Writers judge a symmetry by the entries off the diagonal, so the diagonal is taken as it stands. */
static bool take_value(market_parser *p) {
    const market_header *h = &p->header;
    double parts[2] = {1, 0};
    if ((h->field != DLA_FIELD_PATTERN && !take_real(p, "value", &parts[0])) ||
        (h->field == DLA_FIELD_COMPLEX && !take_real(p, "imaginary part", &parts[1])))
        return false;
    p->value = make_scalar(parts[0], parts[1]);
    return true;
}

bool dlai_market_next(market_parser *p) {
    int64_t entries = p->header.entries;
    bool found = find_content(p);
    if (p->done == entries)
        return found &&
               MALFORMED(p->lines, "more entries than the %" PRId64 " that the header promises", entries);
    if (!found)
        return MALFORMED(p->lines, "the file is cut short after %" PRId64 " of %" PRId64 " entries", p->done,
                         entries);
    p->done++;
    p->may_be_cut = p->lines->unfinished;
    /* Several values on a line would leave it open whether the line is a row or a column. */
    return take_position(p) && take_value(p) && expect_line_end(p, "the entry");
}
