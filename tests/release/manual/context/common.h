/* What the manual's fragments take for granted. A page's own header here can give a name another type. */
#include <dla/mpi.h>
#include <math.h>
#include <stdio.h>

extern int argc;
extern char **argv;
extern dla_grid *grid;
extern dla_matrix *a, *b, *c, *x, *h, *s, *u, *vh, *gram, *orbitals;
extern dla_factors *factors, *lu;
extern int64_t m, n, k, nrhs;
extern double lambda, values[];
extern struct mesh mesh;
extern dla_fill_fn interaction, incident_wave, stiffness;
