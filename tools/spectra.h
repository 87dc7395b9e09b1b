/* What dla eig and dla svd share. */
#pragma once

#include "command.h"

/* Room on every rank, or on none. */
double *new_values(invocation *in, int64_t count);

/* Reports their count and, under these keys, their ends. Writes or prints them. */
void report_values(invocation *in, const double *values, int64_t count, const char *first, const char *last);

/* Leaves the count as it is without the flag. */
bool take_count(invocation *in, const char *flag_text, int64_t most, const char *what, int64_t *count);

/* 0 without the flag. */
double take_tolerance(invocation *in, const char *name, bool applies, const char *needed);

/* dla eig for matrices that need not be Hermitian. B may be NULL. */
void find_general_eigenpairs(invocation *in, dla_matrix *a, const dla_matrix *b, int64_t count);
