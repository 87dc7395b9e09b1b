#include "ops/algorithms.h"

/* The serial library's operands are always on one process. */
const algorithms dlai_distributed = {0};
