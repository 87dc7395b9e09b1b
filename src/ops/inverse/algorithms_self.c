#include "ops/inverse/inverse.h"

const inverse_algorithms dlai_inverse_distributed = {0};
