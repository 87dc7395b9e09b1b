#include "ops/blas/methods.h"

const blas_methods dlai_blas_distributed = {dlai_product_distributed, dlai_trsm_distributed};
