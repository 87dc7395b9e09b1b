/* Its exit status is the number of bits in the integers of the BLAS and of LAPACKE's header. */
#include <cblas.h>
#include <lapacke.h>
#include <stdint.h>

int32_t idamax_(const void *count, const double *x, const void *step);

int main(void) {
    const int32_t count[] = {2, INT32_MIN}, step[] = {1, 0}; /* as one integer of 64 bits, it is negative */
    return sizeof(lapack_int) == 4 && idamax_(count, (double[]){1, 2}, step) == 2 ? 32 : 64;
}
