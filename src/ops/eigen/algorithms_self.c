#include "ops/eigen/reduction.h"

const reduction_algorithms dlai_reductions_distributed = {0};
