#include "formats/csv/cells.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { LONGEST_NUMBER = 1024, SHORTEST_WORD = 3 };

/* They are capitals in every language, and most have a slash or end in ! or ?. */
bool is_formula_error(const char *text) {
    size_t length = strcspn(text, ",;|\t "), hashes = strspn(text, "#");
    if (hashes != 1)
        return hashes > 2 && text[hashes] && strchr(",;\t", text[hashes]);
    if (length < 3 || strcspn(text, "abcdefghijklmnopqrstuvwxyz") < length)
        return false;
    return (length == 3 && text[1] == 'N') || memchr(text, '/', length) || strchr("!?", text[length - 1]);
}

static bool is_missing(const char *text) {
    static const char *const marks[] = {"NA", "N/A", "n.a.", "<NA>", "null",         "None",        "missing",
                                        "-",  "--",  "?",    ".",    "\xe2\x80\x93", "\xe2\x80\x94"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strcasecmp(text, marks[i]) == 0)
            return true;
    /* A number that was too wide for its field, and Microsoft's 1.#INF. */
    return is_formula_error(text) || (strlen(text) > 2 && !text[strspn(text, "#*")]) || strstr(text, "1.#");
}

/* "$5" and "12 kg" resemble numbers; "x1" and "2024 results" do not. */
static bool resembles_number(const char *text) {
    if (fnmatch("\xef\xbc[\x90-\x99]*", text, 0) == 0) /* a full-width digit */
        return true;
    size_t digit = strcspn(text, DIGITS), run = 0;
    for (size_t i = 0; text[i] && run < SHORTEST_WORD; i++) {
        run = isalpha((unsigned char)text[i]) ? run + 1 : 0;
        if (run > 0 && i < digit)
            return false;
    }
    size_t foreign = 0; /* a currency sign takes up to three bytes, and so does a letter of other scripts */
    for (size_t i = 0; i < digit; i++)
        foreign += (unsigned char)text[i] > SCHAR_MAX;
    return text[digit] && run < SHORTEST_WORD && foreign <= 3;
}

/* Spells the text for strtod(), and returns it without the spaces around it. */
static char *respell(const char *text, char plain[LONGEST_NUMBER]) {
    static const struct {
        const char *from;
        char to;
    } signs[] = {{"\xe2\x88\x92", '-'},
                 {"\xc2\xa0", ' '},
                 {"\xe2\x80\xaf", ' '},
                 {"\xe2\x80\x89", ' '},
                 {"\xe2\x80\x99", '\''}};
    size_t length = 0;
    while (*text && length < LONGEST_NUMBER - 1) {
        char letter = *text++;
        for (size_t i = 0; (unsigned char)letter > SCHAR_MAX && i < sizeof signs / sizeof *signs; i++)
            if (strncmp(text - 1, signs[i].from, strlen(signs[i].from)) == 0) {
                letter = signs[i].to;
                text += strlen(signs[i].from) - 1;
            }
        if (letter == ',')
            letter = '.';
        else if ((letter == 'D' || letter == 'd') && length > 0 && (*text == '+' || *text == '-'))
            letter = 'e'; /* Fortran's exponent */
        else if ((letter == '+' || letter == '-') && strspn(text, DIGITS) == 3 && !text[3] && length > 0 &&
                 length < LONGEST_NUMBER - 2 && isdigit((unsigned char)plain[length - 1]) &&
                 memchr(plain, '.', length))
            plain[length++] = 'e'; /* one of three digits has no letter */
        plain[length++] = letter;
    }
    while (length > 0 && isspace((unsigned char)plain[length - 1]))
        length--;
    plain[length] = '\0';
    return plain + strspn(plain, " \t");
}

static bool take_real(char **next, double *value, cell *c) {
    char *start = *next;
    errno = 0;
    *value = strtod(start, next);
    if (errno == ERANGE && isinf(*value))
        c->cause = "is too large for double precision";
    return *next > start && !memchr(start, 'x', (size_t)(*next - start));
}

static bool take_unit(char **next) {
    size_t length = strncmp(*next, "im", 2) == 0 ? 2 : **next && strchr("ijIJ", **next);
    *next += length;
    return length > 0;
}

/* 1, 2j, 1+2i, 1 + 2im or (1+2j). Accountants write -1 as (1), so brackets need an imaginary part. */
static bool parse_number(char *next, cell *c) {
    bool has_brackets = *next == '(';
    next += has_brackets;
    if (!take_real(&next, &c->real, c))
        return false;
    c->is_complex = take_unit(&next);
    if (c->is_complex) {
        c->imaginary = c->real;
        c->real = 0;
    } else if (*next) {
        next += strspn(next, " ");
        char sign = *next++;
        c->is_complex =
            (sign == '+' || sign == '-') && take_real(&next, &c->imaginary, c) && take_unit(&next);
        if (!c->is_complex)
            return false;
        c->imaginary = sign == '-' ? -c->imaginary : c->imaginary;
    }
    return has_brackets ? c->is_complex && strcmp(next, ")") == 0 : !*next;
}

static bool has_groups(const char *plain) {
    const char *rest = plain + strspn(plain, "+-");
    size_t lead = strspn(rest, DIGITS);
    return lead >= 1 && lead <= 3 && rest[lead] && strchr(". '_", rest[lead]) &&
           strspn(rest + lead + 1, DIGITS) >= 2 && !rest[strspn(rest, DIGITS ". '_")];
}

static void describe_digits(const char *text, const char *plain, cell *c) {
    const char *digits = plain + (*plain == '+' || *plain == '-'), *mark = strpbrk(text, ".,");
    size_t lead = strspn(digits, DIGITS);
    c->is_whole = lead > 0 && !digits[lead];
    c->mark = (char)(mark ? *mark : 0);
    c->may_be_group = lead >= 1 && lead <= 3 && *digits != '0' && digits[lead] == '.' &&
                      strspn(digits + lead + 1, DIGITS) == 3 && !digits[lead + 4];
}

cell parse_cell(const char *text) {
    char room[LONGEST_NUMBER];
    char *plain = respell(text, room);
    cell c = {.kind = CELL_NUMBER};
    if (!*plain)
        return (cell){CELL_EMPTY, .cause = "is empty"};
    if (strnlen(text, LONGEST_NUMBER) < LONGEST_NUMBER && parse_number(plain, &c)) {
        describe_digits(text, plain, &c);
        return c.cause ? (cell){CELL_SPOILT, .cause = c.cause} : c;
    }
    if (strcasecmp(plain, "true") == 0 || strcasecmp(plain, "false") == 0)
        return (cell){CELL_NUMBER, .real = strcasecmp(plain, "true") == 0};
    if (is_missing(plain))
        return (cell){CELL_SPOILT, .cause = "stands for a missing value"};
    if (strcmp(plain, "*") == 0)
        return (cell){CELL_SPOILT, .cause = "may scale the numbers below it, as on MATLAB's screen"};
    if (has_groups(plain))
        return (cell){CELL_SPOILT,
                      .cause = "seems to have thousands separators; save the numbers without them"};
    return (cell){resembles_number(plain) ? CELL_SPOILT : CELL_WORDS, .cause = "is not a number"};
}
