/* The first pass over a table: where its numbers are, and whether they could mean anything else. */
#pragma once

#include "formats/csv/cells.h"
#include "formats/csv/records.h"

/* A cell as a message shows it. The line is 0 if there is none. */
typedef struct place {
    int64_t line, column;
    char text[44];
} place;

/* The first row or column, which might number the others instead of being data. */
typedef struct edge {
    double start, end;
    bool is_whole, counts, rises;
} edge;

typedef struct table {
    extent first_row; /* with its label */
    extent heading;   /* the last line above it */
    place heading_text;
    bool heading_has_numbers;
    int64_t rows, cols;
    bool has_header; /* of words, or with an empty corner */
    bool has_corner; /* the header leaves the first column without a name */
    bool has_labels;
    bool is_complex;
    edge top, left, labels;
    int64_t fractions, wholes; /* among the cells in neither edge */
    place label, numeric_label, last_label;
    place point, comma;                /* the first cell with each mark */
    bool point_is_sure, comma_is_sure; /* some cell's mark cannot set off thousands */
    bool may_be_one_column;            /* each row reads as one number with a decimal comma */
    int64_t line_after_gap;
} table;

bool survey_table(records *r, table *t);

/* Fails for a cell of the present record. */
bool fail_at_cell(records *r, int64_t column, const char *cause, const char *remedy);

bool fail_at_place(array_file *f, place p, const char *cause, const char *remedy);

/* Fails where another reading is as likely, and warns where one is possible. */
bool weigh_readings(records *r, const table *t);
