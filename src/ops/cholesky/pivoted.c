#include "ops/factor/factors.h"

const factorization dlai_cholesky_pivoted = {0};
