/* Squares a matrix of ones, and says where that happened. */
#include <dla/dla.h>
#include <stdlib.h>

static void must(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    enum { N = 1500 };
    dla_matrix *a, *square, *resident;
    dla_layout layout = {.memory = DLA_MEMORY_DEVICE};
    dla_counters cost;
    double largest;
    int device;
    must(dla_init(NULL, NULL));
    dla_counters_enable(1);
    must(dla_matrix_create(dla_world(), DLA_F32, N, N, NULL, &a));
    must(dla_matrix_create_like(a, DLA_DEFAULT_TYPE, &square));
    must(dla_matrix_fill_constant(a, 1));
    must(dla_matrix_fill_constant(square, N));
    must(dla_gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, a, -1, square));
    must(dla_norm(DLA_NORM_MAX, square, &largest));

    must(dla_counters_get("dla_gemm", &cost));
    must(dla_grid_device(dla_world(), &device));
    must(dla_matrix_create(dla_world(), DLA_F32, N, N, &layout, &resident));
    must(dla_matrix_layout(resident, &layout));
    printf("%d %s %s\n", device, layout.memory ? "device" : "host", cost.device_flops > 0 ? "gpu" : "cpu");
    dla_matrix_destroy(a);
    dla_matrix_destroy(square);
    dla_matrix_destroy(resident);
    must(dla_finalize());
    return largest != 0;
}
