/* Hard matrices, in the manner of LAPACK's test generators: a core with chosen singular values, whose rows
 * and columns then get units, at some place in the type's range. */
#pragma once

#include "support/samples.h"

typedef enum form { GENERAL, SYMMETRIC, HERMITIAN, DEFINITE, LOWER_TRIANGULAR, UPPER_TRIANGULAR } form;
typedef enum grading { LEVEL, LARGE_FIRST, LARGE_LAST, UNLIKE_UNITS } grading;

/* Entry (i, j) is the core's times 2^(row_exponents[i] + col_exponents[j]). */
typedef struct hard {
    dla_type type;
    form kind;
    dense a;
    int *row_exponents, *col_exponents;
    grading grade;
    double condition; /* of the core within its rank; nominal for a band */
    int64_t rank;
    int shift; /* towards an end of the range; part of the rows' exponents */
} hard;

/* Cores. The condition number is up to 1 / epsilon for full rank, and its square root otherwise. */
hard draw_core(dla_type type, form kind, int64_t rows, int64_t cols, int64_t rank);
hard draw_band_core(dla_type type, form kind, int64_t n, int64_t lower, int64_t upper);
hard hard_from(dla_type type, form kind, dense core);

/* A Gaussian kernel of a drawn width, with enough on the diagonal for about that condition number. */
dense kernel_matrix(int64_t n, double condition);

/* Gives rows and columns units of up to 2^±spread, the same if the form is symmetric. */
hard with_units(hard core, grading grade, int row_spread, int col_spread);

/* Moves the largest entry near overflow if `end` is positive, or the smallest unit near underflow if
 * negative. */
hard at_range_end(hard h, int end);

/* Draws both of these. */
hard roughened(hard core);

hard hard_op(dla_op op, hard h);

/* Random in the rows' units, or else the image of something random in the columns'. */
dense draw_right_hand_sides(hard h, int64_t count);

form form_for(dla_method method, dla_triangle part);

/* dla's error is at most 10 times LAPACK's, which counts as at least `least` epsilons. NaN is LAPACK's
 * failure. */
#define CHECK_AS_LAPACK(h, mine, theirs, least)                                                              \
    check_as_lapack(__FILE__, __LINE__, #mine, h, mine, theirs, least)
void check_as_lapack(const char *file, int line, const char *text, hard h, double mine, double theirs,
                     double least);
