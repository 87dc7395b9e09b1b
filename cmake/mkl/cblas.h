/* MKL's header under the usual name. */
#pragma once

#include "lapacke.h" /* which chooses the complex types for both */
#include <mkl_cblas.h>
