#pragma once

#include <dla/dla.h>
#include <stdbool.h>

/* Whether it is DLA_OK. Ends the process after a failure that must not be passed on to ScaLAPACK. */
bool has_succeeded(dla_status status);
