#include "ops/factor/factors.h"

const factorization dlai_ldlt = {0};
const factorization dlai_ldlh = {0};
