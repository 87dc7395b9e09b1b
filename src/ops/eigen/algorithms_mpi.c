#include "ops/eigen/reduction.h"

const reduction_algorithms dlai_reductions_distributed = {
    .tridiagonalize = dlai_tridiagonalize_distributed,
    .tridiagonalize_in_stages = dlai_tridiagonalize_in_stages,
    .bidiagonalize = dlai_bidiagonalize_distributed,
};
