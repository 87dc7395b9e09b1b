#include "ops/algorithms.h"

const algorithms dlai_distributed = {
    .gemm = dlai_gemm_distributed,
    .trsm = dlai_trsm_distributed,
};
