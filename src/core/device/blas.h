/* What the device's operations share. */
#pragma once

#include "core/device/launch.h"

/* dlai_block_gemm() for blocks that are not empty, wherever they are. It leaves the last two stages alone. */
void dlai_multiply_on_device(dla_scalar alpha, block a, block b, dla_scalar beta, block c);

/* Whether a sum is best formed on the device. Its blocks are then mirrored. */
bool dlai_adds_on_device(dla_scalar alpha, block from, dla_scalar beta, block to);
/* dlai_block_add() for such blocks. */
void dlai_add_on_device(dla_scalar alpha, block from, dla_scalar beta, block to);
