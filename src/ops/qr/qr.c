#include "ops/factor/factors.h"

const factorization dlai_qr = {0};
const factorization dlai_qr_pivoted = {0};
