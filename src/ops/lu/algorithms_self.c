#include "ops/lu/lu.h"

const lu_algorithms dlai_lu_distributed = {0};
