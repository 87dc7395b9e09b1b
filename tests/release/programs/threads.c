/* Prints the number of BLAS threads that dla_init() leaves rank 0 with. */
#include <dla/dla.h>

int main(int argc, char **argv) {
    if (dla_init(&argc, &argv) != DLA_OK)
        return 1;
    if (dla_grid_rank(dla_world()) == 0)
        printf("%d\n", dla_blas_threads());
    return dla_finalize() != DLA_OK;
}
