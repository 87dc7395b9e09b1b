#include "ops/factor/factors.h"

const factorization dlai_cholesky = {0};
