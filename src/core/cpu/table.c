#include "core/cpu/band_source.h"

#define IMPLEMENTATION(name) .name = CPU(name),

const backend TYPED(dlai_cpu) = {BLOCK_OPERATIONS(IMPLEMENTATION)};
