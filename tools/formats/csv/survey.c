#include "formats/csv/survey.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The lines above the numbers. */
typedef struct preamble {
    extent last;
    place text;   /* its first cell */
    extent mixed; /* the last one that holds numbers too, and so might be a row with a slip */
    place word;   /* in that */
} preamble;

typedef enum record_kind { NUMBERS, LABELLED_NUMBERS, HEADING, MIXED_HEADING } record_kind;

static place place_of(const records *r, int64_t column) {
    place p = {r->extent.line, column + 1, ""};
    const char *text = cell_text(r, column);
    size_t length = strnlen(text, sizeof p.text - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80) /* not in the middle of a UTF-8 character */
        length--;
    for (size_t i = 0; i < length; i++)
        p.text[i] = (char)(iscntrl((unsigned char)text[i]) ? ' ' : text[i]);
    return p;
}

bool fail_at_place(array_file *f, place p, const char *cause, const char *remedy) {
    return fail(f, "line %" PRId64 ", column %" PRId64 ": %s%s%s %s%s%s", p.line, p.column,
                *p.text ? "\"" : "the cell", p.text, *p.text ? "\"" : "", cause, *remedy ? "; " : "", remedy);
}

bool fail_at_cell(records *r, int64_t column, const char *cause, const char *remedy) {
    return fail_at_place(r->file, place_of(r, column), cause, remedy);
}

static const char *how_to_skip(int64_t lines) {
    static char remedy[128];
    snprintf(remedy, sizeof remedy,
             "if the numbers begin after line %" PRId64 ", add :skip-rows=%" PRId64 " to the file's name",
             lines, lines);
    return remedy;
}

/* `word` is the column of the last cell with words. */
static record_kind classify(const records *r, int64_t *word) {
    int64_t counts[CELL_WORDS + 1] = {0};
    for (int64_t j = r->extent.first; j <= r->extent.last; j++) {
        cell_kind kind = parse_cell(cell_text(r, j)).kind;
        counts[kind]++;
        *word = kind == CELL_WORDS ? j : *word;
    }
    int64_t words = counts[CELL_WORDS], numeric = counts[CELL_NUMBER] + counts[CELL_SPOILT];
    if (words == 0)
        return NUMBERS;
    if (numeric == 0)
        return HEADING;
    if (*word == r->extent.first && counts[CELL_NUMBER] > 0)
        return LABELLED_NUMBERS;
    return words >= counts[CELL_NUMBER] ? MIXED_HEADING : NUMBERS;
}

static bool same_columns(extent a, extent b) {
    return a.line > 0 && a.first == b.first && a.last == b.last;
}

static bool leaves_corner(extent header, extent row) {
    return header.line > 0 && header.first == row.first + 1 && header.last == row.last;
}

/* R quotes the rows' names, even if they are numbers. */
static bool has_row_names(const records *r) {
    cell first = parse_cell(cell_text(r, 0));
    return r->quotes_first_cell && r->extent.last > 0 && r->extent.first == 0 && first.is_whole;
}

static int64_t trailing_numbers(const records *r) {
    int64_t j = r->extent.last;
    while (j >= r->extent.first && parse_cell(cell_text(r, j)).kind == CELL_NUMBER)
        j--;
    return r->extent.last - j;
}

/* Whether the one row so far turns out to be a heading, such as "Run 7", or pandas's ",0,1,2". */
static bool was_heading(const records *r, const table *t, record_kind next) {
    if (t->has_labels)
        return !t->has_corner && next != LABELLED_NUMBERS && !same_columns(t->first_row, r->extent);
    return leaves_corner(t->first_row, r->extent) && t->top.is_whole &&
           ((t->top.counts && (t->top.start == 0 || t->top.start == 1)) || next == LABELLED_NUMBERS);
}

static bool begin_table(records *r, table *t, const preamble *above, record_kind kind) {
    if (same_columns(above->mixed, r->extent))
        return fail_at_place(r->file, above->word, "is not a number", how_to_skip(above->mixed.line));
    bool finds_labels = r->dialect.skipped_columns < 0;
    *t = (table){r->extent,
                 above->last,
                 above->text,
                 above->mixed.line > 0 && above->mixed.line == above->last.line,
                 .has_corner = finds_labels && (leaves_corner(above->last, r->extent) || has_row_names(r)),
                 .label = place_of(r, r->extent.first)};
    t->has_header = t->has_corner || same_columns(above->last, r->extent);
    t->has_labels = t->has_corner || (finds_labels && kind == LABELLED_NUMBERS);
    t->cols = r->extent.last - r->extent.first + 1 - t->has_labels;
    t->may_be_one_column = r->delimiter == ',' && t->cols == 2 && !t->has_header && !t->has_labels;
    return true;
}

static void extend_edge(edge *e, int64_t index, cell c) {
    if (index == 0)
        *e = (edge){c.real, -INFINITY, true, true, true};
    e->rises = e->rises && c.real > e->end;
    e->end = c.real;
    e->is_whole = e->is_whole && c.is_whole;
    e->counts = e->counts && c.is_whole && c.real == e->start + (double)index;
}

static bool check_extent(records *r, const table *t) {
    extent first = t->first_row, here = r->extent;
    if (same_columns(first, here))
        return true;
    int64_t column = first.first != here.first ? (first.first < here.first ? first.first : here.first)
                                               : 1 + (first.last < here.last ? first.last : here.last);
    bool is_short = column < here.first || column > here.last;
    bool is_in_doubt = t->may_be_one_column || (t->cols == 1 && r->delimiter == ',') ||
                       (r->delimiter == ' ' && strchr(cell_text(r, 0), ','));
    return fail(r->file,
                "line %" PRId64 ", column %" PRId64 ": the cell is empty or missing, but line %" PRId64
                " has one there%s%s",
                is_short ? here.line : first.line, column + 1, is_short ? first.line : here.line,
                is_in_doubt || t->rows == 1 ? "; " : "",
                is_in_doubt    ? "if the commas are decimal marks, add :decimal=comma to the file's name"
                : t->rows == 1 ? how_to_skip(first.line)
                               : "");
}

static bool check_label(records *r, table *t) {
    const char *text = cell_text(r, r->extent.first);
    cell c = parse_cell(text);
    extend_edge(&t->labels, t->rows, c);
    t->last_label = place_of(r, r->extent.first);
    if (!t->numeric_label.line &&
        (strchr("0123456789+-.", *text) || fnmatch("* [0-9]*[.,][0-9]*", text, 0) == 0))
        t->numeric_label = place_of(r, r->extent.first);
    return t->has_corner || c.kind == CELL_WORDS ||
           fail_at_place(r->file, t->label, "is not a number",
                         "if its column holds labels, add :skip-columns=1 to the file's name");
}

static void note_mark(const records *r, table *t, int64_t column, cell c) {
    place *first = c.mark == ',' ? &t->comma : &t->point;
    bool *is_sure = c.mark == ',' ? &t->comma_is_sure : &t->point_is_sure;
    if (!first->line)
        *first = place_of(r, column);
    *is_sure = *is_sure || !c.may_be_group;
}

/* The delimiter has cut 1,000 or 1,05 in two. */
static bool is_tail_of_number(const records *r, const char *text, cell before) {
    return !r->dialect.decimal_mark && (r->delimiter == ',' || r->delimiter == ' ') && before.is_whole &&
           text[0] == '0' && isdigit((unsigned char)text[1]);
}

static bool add_row(records *r, table *t) {
    if (r->extent.first == r->extent.last && t->cols > 1 &&
        parse_cell(cell_text(r, r->extent.first)).kind == CELL_WORDS)
        return fail_at_cell(r, r->extent.first, "is not a number", "begin a note with #");
    if (!check_extent(r, t) || (t->has_labels && !check_label(r, t)))
        return false;
    cell before = {0};
    for (int64_t j = 0, column = r->extent.first + t->has_labels; j < t->cols; j++, column++) {
        const char *text = cell_text(r, column);
        cell c = parse_cell(text);
        if (c.kind != CELL_NUMBER)
            return fail_at_cell(r, column, c.cause,
                                t->rows > 0 ? ""
                                : column > 0 || t->cols == 1 || !isdigit((unsigned char)*text)
                                    ? how_to_skip(r->extent.line)
                                    : "if its column holds labels, add :skip-columns=1 to the file's name");
        if (is_tail_of_number(r, text, before))
            return fail_at_cell(r, column, "seems to belong to the number before it",
                                "save the numbers without thousands separators, or add :decimal=comma or "
                                ":decimal=point to the file's name");
        if (c.mark)
            note_mark(r, t, column, c);
        if (t->rows == 0)
            extend_edge(&t->top, j, c);
        if (j == 0)
            extend_edge(&t->left, t->rows, c);
        if (t->rows > 0 && (j > 0 || t->cols == 1))
            ++*(c.is_whole ? &t->wholes : &t->fractions);
        t->may_be_one_column =
            t->may_be_one_column && (j == 0 ? c.is_whole || c.may_be_group
                                            : isdigit((unsigned char)*text) && !c.is_complex &&
                                                  (!c.mark || strchr(text, c.mark) == text + 3));
        t->is_complex = t->is_complex || c.is_complex;
        before = c;
    }
    if (t->rows++ > 0 && r->follows_empty_row && !t->line_after_gap)
        t->line_after_gap = r->extent.line;
    return true;
}

bool survey_table(records *r, table *t) {
    preamble above = {0};
    struct {
        int64_t line, numbers;
    } dropped = {0}; /* the last heading that ends in several */
    *t = (table){0};
    while (next_record(r)) {
        int64_t word = 0;
        record_kind kind = t->rows <= 1 ? classify(r, &word) : NUMBERS;
        if (t->rows == 1 && !t->has_header && was_heading(r, t, kind)) {
            if (t->has_labels && t->cols > 1) {
                dropped.line = t->first_row.line;
                dropped.numbers = t->cols;
            }

            above = t->has_labels ? (preamble){t->first_row, t->label, t->first_row, t->label}
                                  : (preamble){t->first_row, t->label, above.mixed, above.word};
            t->rows = 0;
        }
        if (t->rows == 0 && kind == MIXED_HEADING && trailing_numbers(r) > 1) {
            dropped.line = r->extent.line;
            dropped.numbers = trailing_numbers(r);
        }
        if (t->rows == 0 && kind == MIXED_HEADING)
            above = (preamble){r->extent, place_of(r, r->extent.first), r->extent, place_of(r, word)};
        else if (t->rows == 0 && kind == HEADING)
            above = (preamble){r->extent, place_of(r, r->extent.first), above.mixed, above.word};
        else if ((t->rows == 0 && !begin_table(r, t, &above, kind)) || !add_row(r, t))
            return false;
    }
    if (t->rows == 0 && above.mixed.line)
        return fail_at_place(r->file, above.word, "is not a number", "no line is a row of numbers");
    if (t->rows == 0)
        return fail(r->file, "it holds no row of numbers; the formats are %s", known_formats());
    if (dropped.numbers == t->cols)
        return fail(r->file,
                    "line %" PRId64 " ends in a row of numbers after other words than the lines below; "
                    "quote a label with blanks, or %s",
                    dropped.line, how_to_skip(dropped.line));
    return !*r->file->fault && weigh_readings(r, t);
}
