#include "formats/csv/records.h"

#include "formats/csv/cells.h"
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FEWEST_VOTERS = 8, MOST_VOTERS = 100, SAMPLED_BYTES = 1 << 20, END_OF_DOS_FILE = 0x1a };

static bool append(records *r, buffer *b, const void *data, size_t bytes) {
    if (b->used + bytes > b->room) {
        void *larger = realloc(b->data, 2 * (b->used + bytes));
        if (!larger)
            return fail(r->file, "there is no memory for line %" PRId64, r->lines);
        *b = (buffer){larger, b->used, 2 * (b->used + bytes)};
    }
    memcpy((char *)b->data + b->used, data, bytes);
    b->used += bytes;
    return true;
}

/* A line ends in LF, CRLF or CR. NULL at the end, and after a failure. */
static char *next_line(records *r) {
    r->lines++;
    r->line.used = 0;
    int got, code;
    while ((got = gzgetc(r->stream)) > 0 && got != '\n' && got != '\r')
        if (got != END_OF_DOS_FILE && !append(r, &r->line, &(char){(char)got}, 1))
            return NULL;
    if (got == '\r' && (code = gzgetc(r->stream)) != '\n' && code >= 0)
        gzungetc(code, r->stream);
    const char *cause = gzerror(r->stream, &code);
    if (got == 0)
        fail(r->file, "line %" PRId64 " has a zero byte, so this is no text in UTF-8", r->lines);
    else if (code != Z_OK)
        fail(r->file, "line %" PRId64 " cannot be read%s", r->lines,
             strrchr(cause, ':') ? strrchr(cause, ':') : "");
    if (*r->file->fault || (got < 0 && r->line.used == 0) || !append(r, &r->line, "", 1))
        return NULL;
    char *line = r->line.data;
    return strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? line + strlen(BYTE_ORDER_MARK)
                                                                        : line;
}

/* A comment takes a whole line after # or %, or the rest of one after " # ". Returns whether there was one.
 */
static bool cut_comment(char *line) {
    char *start = line + strspn(line, " \t");
    if (*start != '%' && (*start != '#' || is_formula_error(start)))
        start = strchr(line, '"') ? NULL : strstr(line, " # ");
    if (start)
        *start = '\0';
    return start;
}

static char *next_wanted_line(records *r) {
    char *line;
    while ((line = next_line(r)) && r->lines <= r->dialect.skipped_rows)
        continue;
    return line;
}

/* Those that cannot be part of a number go first. A tab after a comma is only a blank. */
static const char delimiters[] = ";\t|, ";

/* NULL for a line with one cell. */
static const char *likeliest_delimiter(const records *r, const char *line) {
    const char *best = NULL;
    bool is_quoted = false;
    for (const char *next = line + strspn(line, " \t"); next[strspn(next, " ")]; next++) {
        is_quoted = is_quoted != (*next == '"');
        const char *found = is_quoted ? NULL : strchr(delimiters, *next);
        if (found && (!best || found < best) && *next != r->dialect.decimal_mark &&
            (*next != '\t' || next[-1] != ','))
            best = found;
    }
    /* 1,5 2,5 */
    bool has_blanks = !line[strspn(line, "0123456789,+-Ee \"")] &&
                      fnmatch("*[0-9],[0-9]* *[0-9],[0-9]*", line, 0) == 0 && !strstr(line, ", ") &&
                      !strstr(line, " ,");
    return has_blanks ? strchr(delimiters, ' ') : best;
}

/* The first lines with digits vote. A title may have any punctuation, so the later ones weigh more. */
static void find_delimiter(records *r) {
    int votes[sizeof delimiters] = {0}, voters = 0;
    const char *best = strchr(delimiters, r->dialect.decimal_mark == ',' ? ';' : ',');
    for (char *line; voters < MOST_VOTERS && (voters < FEWEST_VOTERS || gztell(r->stream) < SAMPLED_BYTES) &&
                     (line = next_wanted_line(r));) {
        cut_comment(line);
        if (!strpbrk(line, "0123456789"))
            continue;
        voters++;
        const char *choice = likeliest_delimiter(r, line);
        if (choice && (votes[choice - delimiters] += voters) >= votes[best - delimiters])
            best = choice;
    }
    r->delimiter = *best;
}

static bool take_count(const char *word, const char *key, int64_t *count) {
    if (strncmp(word, key, strlen(key)) != 0)
        return false;
    char *end;
    *count = strtoll(word + strlen(key), &end, 10);
    return end > word + strlen(key) && !*end && *count >= 0;
}

static bool take_dialect(array_file *f, dialect *d) {
    *d = (dialect){-1, -1, 0};
    for (char *rest = f->name, *word; (word = strsep(&rest, ":,"));)
        if (strcmp(word, "decimal=comma") == 0 || strcmp(word, "decimal=point") == 0)
            d->decimal_mark = strstr(word, "comma") ? ',' : '.';
        else if (*word && !take_count(word, "skip-rows=", &d->skipped_rows) &&
                 !take_count(word, "skip-columns=", &d->skipped_columns))
            return fail(f,
                        "text has no \"%s\"; after its colon may stand skip-rows=N, skip-columns=N, "
                        "decimal=point or decimal=comma",
                        word);
    return true;
}

bool rewind_records(records *r) {
    r->lines = 0;
    return !*r->file->fault && (gzrewind(r->stream) == 0 || fail_to_read(r->file));
}

bool open_records(records *r, array_file *f) {
    *r = (records){f, .stream = gzopen(f->source, "rbe")};
    if (!r->stream)
        return fail_to_read(f);
    csv_init(&r->parser, CSV_REPALL_NL);
    if (!take_dialect(f, &r->dialect))
        return false;
    find_delimiter(r);
    csv_set_delim(&r->parser, (unsigned char)r->delimiter);
    return rewind_records(r);
}

void close_records(records *r) {
    gzclose(r->stream);
    csv_free(&r->parser);
    free(r->line.data);
    free(r->texts.data);
    free(r->starts.data);
    *r = (records){0};
}

static int64_t cell_count(const records *r) {
    return (int64_t)(r->starts.used / sizeof(size_t));
}

const char *cell_text(const records *r, int64_t column) {
    return column < cell_count(r) ? (char *)r->texts.data + ((size_t *)r->starts.data)[column] : "";
}

static void add_cell(void *text, size_t bytes, void *context) {
    records *r = context;
    int64_t column = cell_count(r);
    size_t start = r->texts.used;
    if ((bytes == 0 && r->delimiter == ' ') || (bytes > 0 && !append(r, &r->texts, text, bytes)) ||
        !append(r, &r->texts, "", 1) || !append(r, &r->starts, &start, sizeof start))
        return;
    if (strspn(cell_text(r, column), " \t") == bytes || column < r->dialect.skipped_columns)
        return;
    r->extent.first = r->extent.last < 0 ? column : r->extent.first;
    r->extent.last = column;
}

static void end_record(int terminator, void *context) {
    (void)terminator;
    ((records *)context)->is_complete = true;
}

static void split_line(records *r, char *line) {
    for (char *tab = line; r->delimiter == ' ' && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    size_t length = strlen(line);
    line[length++] = '\n';
    r->is_complete = false;
    if (csv_parse(&r->parser, line, length, add_cell, end_record, r) != length)
        fail(r->file, "line %" PRId64 ": %s", r->lines, csv_strerror(csv_error(&r->parser)));
}

/* Such as "% fat,1,2", but not a row that has been commented out. */
static void note_comment(records *r, const char *line) {
    const char *first = strchr(line, r->delimiter), *last = strrchr(line, r->delimiter);
    if (!first || r->delimiter == ' ' || !strchr("#%", *line) || parse_cell(last + 1).kind != CELL_NUMBER ||
        (line[1] == ' ' && strchr("0123456789+-.", line[2])))
        return;
    r->comment = (extent){r->lines, 0, 0};
    for (const char *next = first; next <= last; next++)
        r->comment.last += *next == r->delimiter;
}

bool next_record(records *r) {
    r->follows_empty_row = false;
    for (char *line; (line = next_wanted_line(r));) {
        r->extent = (extent){r->lines, 0, -1};
        r->texts.used = r->starts.used = 0;
        note_comment(r, line);
        bool has_comment = cut_comment(line);
        r->quotes_first_cell = *line == '"' && line[strlen(line) - 1] != '"';
        do
            split_line(r, line);
        while (!r->is_complete && (line = next_line(r)));
        if (!r->is_complete)
            return fail(r->file, "a quotation mark on line %" PRId64 " is never closed", r->extent.line);
        if (r->extent.last >= 0)
            return !*r->file->fault;
        r->follows_empty_row = r->follows_empty_row || !has_comment;
    }
    return false;
}
