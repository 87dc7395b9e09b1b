/* Numbers as bytes in a file. */
#pragma once

#include "core/common.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef struct encoding {
    char kind; /* NumPy's letters: b for Boolean, i, u, f, c */
    int bytes;
    bool swapped; /* in the byte order that is not the host's */
} encoding;

static inline encoding little_endian(dla_type type) {
    return (encoding){(char)(type_is_complex(type)    ? 'c'
                             : type_is_floating(type) ? 'f'
                                                      : 'i'),
                      (int)type_size(type), HOST_IS_BIG_ENDIAN};
}

bool dlai_encoding_is_known(encoding e);

/* The type that suits such numbers: the same one, or else DLA_F32 for half precision and DLA_F64. */
dla_type dlai_encoding_type(encoding e);

/* Between the file's byte order and the host's, either way. */
void dlai_reorder_bytes(encoding e, void *numbers, int64_t count);

/* A number that is already in the host's byte order. */
dla_scalar dlai_decode(encoding e, const void *number);
