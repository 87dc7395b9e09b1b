/* Checks of arguments, and of the memory that they name. */
#include "stand_in_internal.h"

int dimension(const char *name, int64_t value) {
    REQUIRE(value >= 0 && value <= INT32_MAX, "%s is %lld", name, (long long)value);
    return (int)value;
}

static void check_ld(const char *name, int64_t ld, int rows) {
    REQUIRE(ld >= 1 && ld >= rows && ld <= INT32_MAX, "%s has %d rows and a leading dimension of %lld", name,
            rows, (long long)ld);
}

cublasOperation_t checked_op(cublasOperation_t op) {
    REQUIRE(op == CUBLAS_OP_N || op == CUBLAS_OP_T || op == CUBLAS_OP_C, "the operation is %d", (int)op);
    return op;
}

cublasFillMode_t checked_uplo(cublasFillMode_t uplo) {
    REQUIRE(uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER, "uplo is %d", (int)uplo);
    return uplo;
}

scalar captured(const char *name, cudaDataType type, const void *value) {
    operand o = array(name, value, 1, size_of(type), READ);
    o.where = HOST;
    locate(&o, current_device);
    scalar copy = {{0}};
    memcpy(&copy, o.bytes, o.width);
    return copy;
}

operand matrix(const char *name, cudaDataType type, const void *address, cublasOperation_t op, int rows,
               int cols, int64_t ld, bool written) {
    int stored_rows = op == CUBLAS_OP_N ? rows : cols;
    check_ld(name, ld, stored_rows);
    operand o = array(name, address, (size_t)stored_rows, size_of(type), written);
    o.height = (size_t)(op == CUBLAS_OP_N ? cols : rows);
    o.pitch = (size_t)ld * size_of(type);
    o.ld = (int)ld;
    return o;
}

operand array(const char *name, const void *address, size_t count, size_t size, bool written) {
    return (operand){.name = name,
                     .address = address,
                     .width = count * size,
                     .height = 1,
                     .pitch = count * size,
                     .alignment = size,
                     .written = written};
}

static bool is_empty(const operand *o) {
    return !o->name || !o->width || !o->height;
}

static size_t extent(const operand *o) {
    REQUIRE(o->height - 1 <= (SIZE_MAX - o->width) / o->pitch, "the size of %s overflows", o->name);
    return (o->height - 1) * o->pitch + o->width;
}

void locate(operand *o, int device) {
    if (is_empty(o))
        return;
    REQUIRE(o->address, "%s is NULL", o->name);
    const object *owner = owner_of(o->address);
    bool on_device = owner && owner->kind == DEVICE_MEMORY;
    REQUIRE(on_device == (o->where == DEVICE), "%s is %s device memory", o->name,
            on_device ? "in" : "not in live");
    REQUIRE(!on_device || owner->device == device, "%s is on device %d, not %d", o->name, owner->device,
            device);
    REQUIRE(owner || o->where == HOST, "%s is not in live pinned memory", o->name);
    REQUIRE((uintptr_t)o->address % o->alignment == 0, "%s is not aligned to %zu bytes", o->name,
            o->alignment);
    o->bytes = (void *)o->address;
    if (owner) {
        size_t offset = (size_t)((const char *)o->address - owner->address), room = owner->size - offset;
        REQUIRE(extent(o) <= room, "%s runs %zu bytes past its allocation", o->name, extent(o) - room);
        o->bytes = owner->bytes + offset;
    }
}

/* Exact, since blocks of one matrix interleave without sharing a byte. */
static bool overlap(const operand *a, const operand *b) {
    uintptr_t from = (uintptr_t)a->address, other = (uintptr_t)b->address;
    if (is_empty(a) || is_empty(b) || from + extent(a) <= other || other + extent(b) <= from)
        return false;
    for (size_t j = 0; j < a->height; j++, from += a->pitch) {
        /* The first of b's runs that ends after this one starts. */
        size_t run = from < other + b->width ? 0 : (from - other - b->width) / b->pitch + 1;
        if (run < b->height && other + run * b->pitch < from + a->width)
            return true;
    }
    return false;
}

void check_overlaps(const work *w) {
    for (int j = 0; j < OPERANDS; j++)
        for (int i = 0; i < j; i++) {
            const operand *a = &w->operands[i], *b = &w->operands[j];
            if ((a->written || b->written) && !(j == C && w->in_place[i]))
                REQUIRE(!overlap(a, b), "%s overlaps %s", a->name, b->name);
        }
}

void fill_operand(const operand *o, int value) {
    for (size_t j = 0; !is_empty(o) && j < o->height; j++)
        memset((char *)o->bytes + j * o->pitch, value, o->width);
}

void copy_operand(const operand *target, const operand *source) {
    for (size_t j = 0; !is_empty(target) && j < target->height; j++)
        memmove((char *)target->bytes + j * target->pitch, (const char *)source->bytes + j * source->pitch,
                target->width);
}
