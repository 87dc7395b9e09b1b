/* Reading and writing arguments. */
#pragma once

#include <dla/types.h>
#include <stdbool.h>

bool is_complex(dla_type type);
dla_type real_type(dla_type type);
dla_scalar number_at(const void *address, dla_type type);
void store_numbers(const dla_scalar *values, int64_t count, dla_type type, void *array);
void store_reals(const double *values, int64_t count, dla_type type, void *array);

bool is_switched_on(const char *variable);
bool is_one_of(const char *option, const char *capitals);
dla_op op_named(const char *option);
dla_triangle triangle_named(const char *option);
dla_diagonal diagonal_named(const char *option);

/* The position of dla's last failure on the diagonal, or of the first minor that holds it, counted from 1. */
int failed_order(void);
