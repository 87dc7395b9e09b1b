/* How a function that Fortran calls is declared. */
#pragma once

#include "mangling.h"

#define FORTRAN_ENTRY __attribute__((visibility("default")))
#define FORTRAN_NAME(lower, upper) MANGLED_GLOBAL_(lower, upper)
