/* One random call of a ScaLAPACK program. All ranks draw the same numbers. */
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum precision { SINGLE, DOUBLE, SINGLE_COMPLEX, DOUBLE_COMPLEX, INTEGER } precision;

typedef enum flaw {
    FLAWLESS,
    SINGULAR,     /* or indefinite, or with more eigenvalues than the workspace is for */
    NOT_FINITE,   /* one entry of one operand */
    ILLEGAL,      /* an argument, on all ranks or one */
    OVERLAPPING,  /* operands in one array */
    OUT_OF_MEMORY /* in dla, on one rank */
} flaw;

typedef struct setting {
    int number;
    const char *name;
    precision type;
    flaw flaw;
    int context, procs[2], me[2];
    int block, least_size, most_size;
    bool blames_by_chance; /* ScaLAPACK may name any argument in a negative INFO */
} setting;

extern setting chosen;

void seed_case(unsigned seed);
int draw(int least, int most);
int draw_size(void);
const char *draw_letter(const char *letters);
bool is_chosen_rank(void);

bool is_complex(void);
precision real_precision(void);
size_t size_of(precision type);
double complex number_at(const void *numbers, precision type, size_t i);
void set_number(void *numbers, precision type, size_t i, double complex value);

/* Zeroed, and valid until the case ends. */
void *room_for(size_t count, precision type);
void *scalar(double complex value);
void end_case(void);

/* Where a submatrix lies: blocks, the processes of the array's first entry, and the indices before and after
 * it. */
typedef struct placement {
    int block[2], source[2], skipped[2], spare;
} placement;

placement anywhere(void);
placement at_a_block(void);
placement at_the_origin(void);

typedef struct array {
    void *data;
    int row, col, descriptor[9];
    int size[2], held[2];
    placement at;
} array;

#define SUB(a) (a)->data, &(a)->row, &(a)->col, (a)->descriptor

/* Each is well conditioned, and has pivots or eigenvalues that rounding cannot confuse. */
typedef enum kind { NOISE, PIVOTED, DEFINITE, SPREAD_OUT, NEARLY_IDENTITY, HEAVY_BELOW } kind;

/* The leading dimension is larger than it need be. */
array *make_array(int rows, int cols, kind wanted, placement at);

/* The index within the submatrix, which may be outside it, of a local row or column. */
int index_within(const array *a, int axis, int local);

/* A negative row or column means all of them. */
void set_entries(array *a, int row, int col, double complex value);

/* Makes dla's allocations fail, for a while, after some have succeeded. */
void starve_dla(int successes, int failures);
