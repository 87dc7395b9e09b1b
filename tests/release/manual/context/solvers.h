int n = 0, info, ipiv[1];
double data[1];
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *ipiv, int *info);
