/* gfortran's two kinds of array descriptor. */
#include "actual.h"

#include <link.h>
#include <stddef.h>
#include <string.h>

typedef struct descriptor {
    char *data;
    ptrdiff_t offset;
    size_t element_bytes;
    int version;
    unsigned char rank, type;
    short attribute;
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
} descriptor;

typedef struct c_descriptor {
    char *data;
    size_t element_bytes;
    int version;
    unsigned char rank, attribute;
    uint16_t type; /* the kind is in the high byte */
    struct {
        ptrdiff_t lower, extent, byte_stride;
    } dimensions[];
} c_descriptor;

static category category_of(int type) {
    return type >= AN_INTEGER && type <= A_COMPLEX ? (category)type : NO_NUMBER;
}

static void take_address(actual *x, const void *address) {
    x->data = (char *)address;
    x->category = UNTOLD;
    x->element_bytes = 0;
    x->rank = 0;
    x->adjacent = x->size = address ? UNKNOWN_SIZE : 0;
}

/* An assumed-size array is contiguous, and `open_ended` says that it has the bounds of one. */
static void measure(actual *x, bool open_ended) {
    int64_t size = 1, adjacent = 1;
    bool contiguous = true;
    for (int i = 0; i < x->rank; i++) {
        contiguous = contiguous && (x->extents[i] == 1 || x->strides[i] == size * x->element_bytes);
        size *= x->extents[i] > 0 ? x->extents[i] : 0;
        adjacent = contiguous ? size : adjacent;
    }
    bool unknown = x->rank == 0 || (contiguous && open_ended);
    x->size = unknown ? UNKNOWN_SIZE : size;
    x->adjacent = unknown || size == 0 ? x->size : adjacent;
}

/* %VAL(ADDRESS) passes the array itself, and no array of numbers or indices begins like this. */
static bool is_descriptor(const void *passed) {
    descriptor d;
    memcpy(&d, passed, offsetof(descriptor, span));
    return (uint64_t)d.element_bytes >> 32 == 0 && (d.version == 0 || d.version == 1) && d.rank <= MAX_RANK &&
           d.type >= 1 && d.type <= 16 && d.attribute == 0;
}

static void take_descriptor(actual *x, const descriptor *d) {
    take_address(x, d->data);
    if (!d->data)
        return;
    x->category = category_of(d->type);
    x->element_bytes = (int64_t)d->element_bytes;
    x->rank = d->rank;
    for (int i = 0; i < x->rank; i++) {
        x->extents[i] = d->dimensions[i].upper - d->dimensions[i].lower + 1;
        x->strides[i] = d->dimensions[i].stride * x->element_bytes;
    }
    measure(x, x->rank > 0 && d->dimensions[x->rank - 1].upper == -1);
}

static void take_c_descriptor(actual *x, const c_descriptor *d) {
    take_address(x, d->data);
    if (!d->data)
        return;
    enum { A_C_PTR = 7 };
    int type = d->type & 0xff;
    if (d->rank == 0 && (type == AN_INTEGER || type == A_C_PTR) && d->element_bytes == sizeof(void *)) {
        take_address(x, *(void **)d->data); /* or %VAL(ADDRESS), since no matrix has such entries */
        return;
    }
    x->category = category_of(type);
    x->element_bytes = (int64_t)d->element_bytes;
    x->rank = d->rank;
    for (int i = 0; i < x->rank; i++) {
        x->extents[i] = d->dimensions[i].extent;
        x->strides[i] = d->dimensions[i].byte_stride;
    }
    measure(x, x->rank > 0 && x->extents[x->rank - 1] == -1);
}

void dlaf_describe(actual *x, passing how, const void *passed) {
    if (passed && how == BY_C_DESCRIPTOR)
        take_c_descriptor(x, passed);
    else if (passed && how == BY_DESCRIPTOR && is_descriptor(passed))
        take_descriptor(x, passed);
    else
        take_address(x, passed);
}

char *dlaf_locate(const actual *x, int64_t i) {
    if (i < x->adjacent)
        return x->data + i * x->element_bytes;
    char *element = x->data;
    for (int d = 0; d < x->rank; i /= x->extents[d++])
        element += i % x->extents[d] * x->strides[d];
    return element;
}

int64_t dlaf_run_stride(const actual *x) {
    int64_t stride = dlaf_locate(x, x->adjacent) - x->data;
    int64_t before = 1;
    for (int d = 0; d < x->rank; before *= x->extents[d++])
        if (before >= x->adjacent && x->extents[d] > 1 && x->strides[d] != before / x->adjacent * stride)
            return 0;
    return stride;
}

dla_type dlaf_actual_type(const actual *x) {
    int64_t kind = x->category == A_COMPLEX ? x->element_bytes / 2 : x->element_bytes;
    if (kind != 4 && kind != 8)
        return DLA_DEFAULT_TYPE;
    if (x->category == A_REAL)
        return kind == 4 ? DLA_F32 : DLA_F64;
    if (x->category == A_COMPLEX)
        return kind == 4 ? DLA_C64 : DLA_C128;
    return x->category == NO_NUMBER ? DLA_DEFAULT_TYPE : kind == 4 ? DLA_I32 : DLA_I64;
}

static int holds_constant(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
            (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    }
    return 0;
}

bool dlaf_is_constant(const void *address) {
    return address && dl_iterate_phdr(holds_constant, (void *)address);
}
