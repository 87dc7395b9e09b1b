/* This process's part of one triangle of a view is a staircase in its local storage. */
#pragma once

#include "dist/view.h"

/* Adds alpha left right to the entries of `target` on and below its diagonal, and touches no others. `left`
 * has this process's rows of the target and `right` its columns, as for dlai_gemm_polling(). For the upper
 * triangle, transpose all three and swap the operands. Local. */
void dlai_update_lower(call *c, dla_scalar alpha, block left, block right, view target);
