/* The table that DLA_SCALAPACK_REPORT asks for. */
#pragma once

#include "routines.h"
#include <stdbool.h>

double report_clock(void);

/* Only a process that has been the first of some grid prints its table. */
void report_call(routine *called, bool computed, bool first_of_grid, double began);
