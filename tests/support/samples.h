/* Seeded operands for sweeps. Everything is destroyed when the case ends. */
#pragma once

#include "support/dense.h"

dla_type draw_type(void);
dla_op draw_op(void);
dla_triangle draw_triangle(void);

/* Up to `most`, and often 0, 1, 2 or 5. */
int64_t draw_size(int64_t most);

/* Often 0 or 1. */
dla_scalar draw_scalar(dla_type type);

/* Any shape on the world's ranks, some of which may hold no data. */
dla_grid *draw_grid(void);

/* With several process rows, if there are several ranks. */
dla_grid *draw_tall_grid(void);
dla_layout draw_layout(const dla_grid *grid);

dla_grid *keep_grid(dla_grid *grid);
dla_matrix *keep(dla_matrix *a);
dla_vector *keep_vector(dla_vector *x);
dla_factors *keep_factors(dla_factors *factors);

/* A matrix with the values, in the given layout. */
dla_matrix *lay(dla_grid *grid, dla_type type, const dla_layout *layout, dense values);

/* Likewise in a drawn layout, and mostly a view whose border is checked when the case ends. Operands of one
 * case often share their layout, since aligned ones take other paths. A NULL grid is drawn likewise. */
dla_matrix *place(dla_grid *grid, dla_type type, dense values);

/* Both go entry by entry through the local storage, and so do not rest on the redistribution engine. */
void store_values(dla_matrix *a, dense values);
dense values_of(const dla_matrix *a);

dla_matrix *read_public(const char *name);
