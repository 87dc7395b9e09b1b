#include "ops/cholesky/cholesky.h"

const cholesky_algorithms dlai_cholesky_distributed = {0};
