extern int64_t first, last, triangles, edges[][3];
extern int left, right;
extern double column[];
void integrate(int64_t pair, double *patch);
