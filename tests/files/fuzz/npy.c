#include "io/npy.h"
#include "input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = input_file(data, size);
    dlai_tuning.tile_elements = 1;
    call c;
    dla_matrix a = {0};
    if (dlai_call_begin(&c, __func__, dla_world()))
        dlai_npy_read(&c, path, -1, dla_world(), (dla_type)(size ? data[size - 1] % 5 : 0), NULL,
                      size % 3 ? GENERAL : HERMITIAN_LOWER, &a);
    dlai_matrix_clear(&a);
    check_outcome(dlai_call_end(&c));
    return 0;
}
