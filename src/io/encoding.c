#include "io/encoding.h"

#include "core/block/entries.h"
#include <byteswap.h>

bool dlai_encoding_is_known(encoding e) {
    bool is_word = e.bytes == 2 || e.bytes == 4 || e.bytes == 8;
    if (e.kind == 'i' || e.kind == 'u')
        return e.bytes == 1 || is_word;
    return e.kind == 'c'   ? e.bytes == 8 || e.bytes == 16
           : e.kind == 'f' ? is_word
                           : e.kind == 'b' && e.bytes == 1;
}

dla_type dlai_encoding_type(encoding e) {
    if (e.kind == 'c')
        return e.bytes == 8 ? DLA_C64 : DLA_C128;
    return e.kind == 'f' && e.bytes <= 4 ? DLA_F32 : DLA_F64;
}

void dlai_reorder_bytes(encoding e, void *numbers, int64_t count) {
    int parts = e.kind == 'c' ? 2 : 1;
    int bytes = e.bytes / parts;
    for (int64_t i = 0; e.swapped && i < count * parts; i++) {
        if (bytes == 8)
            ((uint64_t *)numbers)[i] = bswap_64(((uint64_t *)numbers)[i]);
        else if (bytes == 4)
            ((uint32_t *)numbers)[i] = bswap_32(((uint32_t *)numbers)[i]);
        else if (bytes == 2)
            ((uint16_t *)numbers)[i] = bswap_16(((uint16_t *)numbers)[i]);
    }
}

static double half_precision(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    int fraction = (int)(bits & 1023);
    double size = exponent == 0    ? ldexp(fraction, -24)
                  : exponent == 31 ? (fraction ? NAN : INFINITY)
                                   : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

dla_scalar dlai_decode(encoding e, const void *number) {
    if (e.kind == 'c' || (e.kind == 'f' && e.bytes > 2))
        return dlai_block_get(block_packed(dlai_encoding_type(e), (void *)number, 1, 1), 0, 0);
    uint64_t bits = e.bytes == 1   ? *(const uint8_t *)number
                    : e.bytes == 2 ? *(const uint16_t *)number
                    : e.bytes == 4 ? *(const uint32_t *)number
                                   : *(const uint64_t *)number;
    uint64_t sign = (uint64_t)1 << (8 * e.bytes - 1);
    if (e.kind == 'i')
        return (double)(int64_t)((bits ^ sign) - sign);
    return e.kind == 'f' ? half_precision(bits) : e.kind == 'b' ? (double)(bits != 0) : (double)bits;
}
