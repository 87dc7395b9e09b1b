/* MKL's header under the usual name, with C's complex types. */
#pragma once

#define MKL_Complex8 float _Complex
#define MKL_Complex16 double _Complex
#include <mkl_lapacke.h>
