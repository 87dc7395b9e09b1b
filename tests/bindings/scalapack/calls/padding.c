/* The PBLAS's allocator, with room to spare: OpenBLAS 0.3.21's complex gemv reads one stride beyond its
 * vector, and a sanitizer may put a buffer at the end of a mapping. */
#include <stdlib.h>

char *PB_Cmalloc(int length);

__attribute__((visibility("default"))) char *PB_Cmalloc(int length) {
    if (length <= 0)
        return NULL;
    char *buffer = malloc(2 * (size_t)length);
    if (!buffer)
        abort();
    return buffer;
}
