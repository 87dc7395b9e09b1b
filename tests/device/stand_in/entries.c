/* Entries of the four types. */
#include "stand_in_internal.h"

cudaDataType real_type(cudaDataType type) {
    if (type == CUDA_R_32F || type == CUDA_C_32F)
        return CUDA_R_32F;
    REQUIRE(type == CUDA_R_64F || type == CUDA_C_64F, "data type %d is not supported", (int)type);
    return CUDA_R_64F;
}

size_t size_of(cudaDataType type) {
    size_t part = real_type(type) == CUDA_R_32F ? sizeof(float) : sizeof(double);
    return real_type(type) == type ? part : 2 * part;
}

double complex get_entry(cudaDataType type, const void *array, int64_t index) {
    switch (type) {
    case CUDA_R_32F:
        return ((const float *)array)[index];
    case CUDA_R_64F:
        return ((const double *)array)[index];
    case CUDA_C_32F:
        return ((const float complex *)array)[index];
    default:
        return ((const double complex *)array)[index];
    }
}

void set_entry(cudaDataType type, void *array, int64_t index, double complex value) {
    if (type == CUDA_R_32F)
        ((float *)array)[index] = (float)creal(value);
    else if (type == CUDA_R_64F)
        ((double *)array)[index] = creal(value);
    else if (type == CUDA_C_32F)
        ((float complex *)array)[index] = (float complex)value;
    else
        ((double complex *)array)[index] = value;
}
