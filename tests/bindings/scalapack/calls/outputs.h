/* Without the layer these record this rank's outputs, and with it they compare. */
#pragma once

#include "case.h"

void open_record(const char *folder, int rank, bool comparing);

/* Returns the number of differences. */
int close_record(void);

/* How the part of a submatrix that a call may write is compared. All else must have the same bits. */
typedef enum likeness {
    SAME_BITS,
    CLOSE,      /* to rounding, and not finite in the same places */
    UP_TO_SIGN, /* eigenvectors and singular vectors */
    DESTROYED
} likeness;

/* `part` is "L", "U" or "A" for all. Beyond the leading `order` rows and columns it counts as destroyed. */
void check_leading(const char *what, const array *a, const char *part, likeness wanted, int order);
void check_array(const char *what, const array *a, const char *part, likeness wanted);
void check_numbers(const char *what, const void *numbers, precision type, int count);
void check_like(const char *what, const void *numbers, precision type, int count, likeness wanted);
void check_info(int info);

/* For what ScaLAPACK itself gets wrong at times. It counts only where the layer must have served the call. */
void check_if_served(const char *what, bool holds);
