/* What the calls that change Cholesky factors share. They work on the lower triangle as seen, so for an upper
 * one their operands are conjugated. */
#pragma once

#include "dist/handles/operands.h"
#include "ops/cholesky/cholesky.h"

/* Begins a call on such factors and, unless its name is NULL, a dense operand apart from them. */
bool dlai_begin_changing(call *c, const char *name, const dla_factors *f, operand other);

static inline view operand_as_lower(const dla_factors *f, view x) {
    return f->options.triangle == DLA_LOWER ? x : view_conjugate(x);
}

/* A step: L L^H becomes L L^H + X X^H. */
void dlai_cholesky_add(call *c, halves l, view x);

/* Guards the factors as they are now. */
void dlai_guard_again(dla_factors *f);
