#include "ops/eigen/reduction.h"

const reduction_algorithms dlai_reductions_distributed = {
    .tridiagonalize = dlai_tridiagonalize_distributed,
    .bidiagonalize = dlai_bidiagonalize_distributed,
};
