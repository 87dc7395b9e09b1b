/* What becomes of the failures that ScaLAPACK's interface has no way to return. */
#pragma once

#include <dla/dla.h>
#include <stdbool.h>
#include <stddef.h>

/* Prints the reason and ends the job. */
_Noreturn void give_up(const char *reason);

/* Gives up on any failure. */
void require(dla_status status);

/* Gives up on any failure that is not due to the numbers in a matrix. */
bool succeeded(dla_status status);

/* Gives up for lack of memory. */
void *zeroed(int64_t count, size_t size);

#define BOTH_TRIANGLES ((dla_triangle)0)

/* Fills a result with NaN, where ScaLAPACK would have gone on to divide by zero or to spread a NaN. */
void spoil(dla_triangle part, dla_matrix *a);

/* Spoils the result of a call that has not succeeded. */
void spoil_unless(dla_status status, dla_triangle part, dla_matrix *a);
