#include "ops/blas/methods.h"

const blas_methods dlai_blas_distributed = {0};
