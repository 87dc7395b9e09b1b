/* What one cell of a table holds. */
#pragma once

#include <dla/types.h>
#include <stdbool.h>

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBER,
    CELL_SPOILT, /* meant as a number, or as a missing one, so never a heading or a label */
    CELL_WORDS
} cell_kind;

typedef struct cell {
    cell_kind kind;
    const char *cause; /* why it is no number */
    double real, imaginary;
    bool is_complex;
    bool is_whole;     /* nothing but digits and a sign */
    char mark;         /* its decimal point or comma, or 0 */
    bool may_be_group; /* the mark could as well set off thousands, as in 1,234 */
} cell;

cell parse_cell(const char *text);

/* Whether the text begins with what a spreadsheet shows for a failed formula, such as #N/A. */
bool is_formula_error(const char *text);
