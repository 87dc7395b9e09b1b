/* Tables whose cells are all numbers, and that may still mean another matrix. */
#include "formats/csv/survey.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

enum { EARLIEST_YEAR = 1000, MODERN_TIMES = 1800, LATEST_YEAR = 2200 };

typedef enum suspicion { NONE, POSSIBLE, LIKELY } suspicion;

/* Where semicolons delimit, a comma is the usual decimal mark, and a point sets off thousands. */
static bool check_marks(const records *r, const table *t) {
    static const char remedy[] =
        "if it is a decimal mark, add :decimal=%s to the file's name; if not, save the numbers without it";
    char mark = r->dialect.decimal_mark, text[160];
    if (mark && (mark == ',' ? t->point : t->comma).line)
        return fail_at_place(r->file, mark == ',' ? t->point : t->comma,
                             "has the other decimal mark, or a thousands separator",
                             "save the numbers without it");
    if (t->point.line && t->comma.line) {
        bool blames_point = t->comma_is_sure && (!t->point_is_sure || t->point.line > t->comma.line);
        place other = blames_point ? t->comma : t->point;
        snprintf(text, sizeof text, "has a %s, but line %" PRId64 ", column %" PRId64 " has a %s",
                 blames_point ? "point" : "comma", other.line, other.column,
                 blames_point ? "comma" : "point");
        return fail_at_place(r->file, blames_point ? t->point : t->comma, text,
                             "save the numbers with one decimal mark and no thousands separators");
    }
    bool doubts_point = t->point.line && !t->point_is_sure && r->delimiter == ';';
    if (mark || !(doubts_point || (t->comma.line && !t->comma_is_sure)))
        return true;
    snprintf(text, sizeof text, remedy, doubts_point ? "point" : "comma");
    return fail_at_place(r->file, doubts_point ? t->point : t->comma, "may have a thousands separator", text);
}

/* An edge of `length` cells, beside `others` rows or columns. A square table is likely to be meant as it is.
 */
static suspicion suspect(const table *t, edge e, int64_t length, int64_t others) {
    if (others == 0 || !e.is_whole)
        return NONE;
    bool is_index = e.counts && (length > 2 || (length == 2 && (e.start == 0 || e.start >= EARLIEST_YEAR)));
    bool leaves_square = others == length;
    if (is_index && (t->fractions > 0 || (e.start == 0 && leaves_square)))
        return t->rows == t->cols ? POSSIBLE : LIKELY;
    if (is_index && t->rows != t->cols &&
        (e.start == 0 || e.start >= EARLIEST_YEAR || leaves_square || t->has_header))
        return POSSIBLE;
    bool are_years = length > 1 && e.rises && e.start >= MODERN_TIMES && e.end <= LATEST_YEAR;
    return are_years && t->fractions > 0 ? POSSIBLE : NONE;
}

static bool raise_doubt(array_file *f, suspicion s, const char *what, int64_t number, const char *role,
                        const char *key) {
    return s == NONE ||
           (s == LIKELY ? fail : doubt)(f,
                                        "%s %" PRId64 " may be %s instead of data; add :%s=%" PRId64
                                        " to the file's name to leave it out, or :%s=%" PRId64 " to keep it",
                                        what, number, role, key, number, key, number - 1);
}

static bool check_edges(const records *r, const table *t) {
    suspicion top = suspect(t, t->top, t->cols, t->rows - 1),
              left = suspect(t, t->left, t->rows, t->cols - 1);
    bool stands_out = t->top.is_whole && t->rows > 2 && t->wholes == 0 && (t->cols > 1 || t->top.start == 0);
    if (top == NONE && stands_out)
        top = POSSIBLE;
    if (t->has_header || r->dialect.skipped_rows >= 0)
        top = NONE;
    if (t->has_labels || r->dialect.skipped_columns >= 0)
        left = NONE;
    return raise_doubt(r->file, top, "line", t->first_row.line, "a header of numbers", "skip-rows") &&
           raise_doubt(r->file, left, "column", t->first_row.first + 1, "the rows' numbers", "skip-columns");
}

static void doubt_margins(const records *r, const table *t) {
    int64_t names = t->heading.last - t->heading.first + 1, cells = t->cols + t->has_labels;
    bool finds_rows = r->dialect.skipped_rows < 0;
    if (finds_rows && names > 1 && !t->has_header && r->delimiter != ' ' &&
        !(t->has_labels && names == t->cols))
        doubt(r->file,
              "line %" PRId64 " has %" PRId64 " cells, and the rows below it have %" PRId64
              "; if it is a title, add :skip-rows=%" PRId64 " to the file's name",
              t->heading.line, names, cells, t->heading.line);
    if (r->dialect.skipped_columns < 0 && finds_rows && r->delimiter == ' ' && names > 1 &&
        names == cells - 1 && !t->has_labels && t->left.is_whole && t->rows != t->cols)
        raise_doubt(r->file, POSSIBLE, "column", 1, "the rows' names", "skip-columns");
    if (finds_rows && cells == 1 &&
        (t->heading_has_numbers || fnmatch("*[0-9][.,][0-9]*", t->heading_text.text, 0) == 0))
        doubt(r->file, "line %" PRId64 ", \"%s\", is left out as a heading", t->heading.line,
              t->heading_text.text);
    if (r->comment.line > t->heading.line && r->comment.last == t->first_row.last)
        doubt(r->file, "line %" PRId64 " is left out as a comment; if it is a row, quote its first cell",
              r->comment.line);
    if (matches("^(grand )?(total|sum|mean|average)s?:?$", t->last_label.text))
        doubt(r->file,
              "line %" PRId64 ", \"%s\", is read as a row of the matrix; a # before it leaves it out",
              t->last_label.line, t->last_label.text);
}

bool weigh_readings(records *r, const table *t) {
    array_file *f = r->file;
    if (!check_marks(r, t) || !check_edges(r, t))
        return false;
    doubt_margins(r, t);
    if (t->numeric_label.line && !t->labels.counts)
        doubt(f,
              "column %" PRId64
              " is left out as labels, such as \"%s\"; add :skip-columns=0 to the file's name to keep it",
              t->numeric_label.column, t->numeric_label.text);
    if (t->may_be_one_column &&
        (t->rows > 2 || !t->top.is_whole || !t->left.is_whole || t->fractions > 0 || t->heading.line) &&
        !r->dialect.decimal_mark)
        doubt(f, "it is read as two columns, as :decimal=point after the file's name confirms; if it is one, "
                 "add :decimal=comma for decimal commas, or save it without thousands separators");
    if (t->line_after_gap && t->cols == 1)
        doubt(f, "the empty row before line %" PRId64 " is left out, though it may be a missing entry",
              t->line_after_gap);
    return true;
}
