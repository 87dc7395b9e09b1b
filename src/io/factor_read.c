#include "core/progress.h"
#include "dist/handles/residence.h"
#include "io/factor_file.h"
#include "io/shared_file.h"
#include <inttypes.h>
#include <string.h>
#include <zlib.h>

static bool between(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

static bool makes_sense(const factor_header *h) {
    int64_t steps = min64(h->rows, h->cols);
    dla_method kind = (dla_method)h->method;
    return between(h->method, DLA_LU, h->version > 1 ? DLA_LQ : DLA_TRIANGULAR) &&
           between(h->type, DLA_F32, DLA_C128) && between(h->triangle, DLA_LOWER, DLA_UPPER) &&
           between(h->rows, 0, MAX_DIMENSION) && between(h->cols, 0, MAX_DIMENSION) &&
           (method_takes_any_shape(kind) || h->rows == h->cols) && between(h->columns_done, 0, steps) &&
           between(h->rank, method_reveals_rank(kind) ? 0 : steps, steps) &&
           between(h->zero_pivot, -1, steps - 1) && (h->tolerance == -1 || h->tolerance >= 0) &&
           between(h->packed, 0, h->version > 1 && (kind == DLA_CHOLESKY || kind == DLA_TRIANGULAR));
}

static bool check_sum(call *c, const char *path, const char *part, uint64_t found, uint64_t promised) {
    return found == promised
               ? call_ok(c)
               : BAD_FILE(c, path, "the file is damaged: the checksum of its %s is wrong", part);
}

static int64_t entries_offset(const factor_header *h) {
    return (int64_t)sizeof *h + factor_lists_bytes(h);
}

static bool check_header(call *c, const char *path, factor_header *h, int64_t size) {
    uint64_t checksum = crc32_z(0, (const Bytef *)h, offsetof(factor_header, header_checksum));
    dlai_reorder_bytes(little_endian(DLA_I64), (uint64_t *)h + 1, sizeof *h / 8 - 1);
    if (memcmp(h->magic, FACTOR_MAGIC, (size_t)min64(size, sizeof h->magic)) != 0)
        return BAD_FILE(c, path, "not a file of factors, as dla_factors_save() writes them");
    if (size < (int64_t)sizeof *h)
        return BAD_FILE(c, path, "the file is cut short in its header");
    if (!check_sum(c, path, "header", checksum, h->header_checksum))
        return false;
    if (!between(h->version, 1, FACTOR_VERSION))
        return BAD_FILE(c, path, "the format's version is %" PRId64 ", and this library reads 1 to %d",
                        h->version, FACTOR_VERSION);
    if (!makes_sense(h))
        return BAD_FILE(c, path, "the header describes no factors that can exist");
    return dlai_check_file_size(c, path, size,
                                array_end(entries_offset(h), h->rows + h->packed,
                                          ceil_div(h->cols, 1 + h->packed), type_size((dla_type)h->type)));
}

bool dlai_factor_file_open(call *c, factor_input *input, const char *path) {
    int64_t size;
    input->only = 0;
    if (dlai_input_open(c, &input->file, path, -1, &size, &input->header, sizeof input->header))
        check_header(c, path, &input->header, size);
    return dlai_call_agree(c);
}

static dla_factor_options options_in(const factor_header *h) {
    return (dla_factor_options){.triangle = (dla_triangle)h->triangle,
                                .tolerance = fmax(0, h->tolerance),
                                .has_tolerance = h->tolerance >= 0};
}

/* Solving indexes memory by the pivots, and a checksum vouches only against accidents. */
static bool pivots_are_sound(const factor_header *h, const int32_t *pivots, bool *seen) {
    dla_method kind = (dla_method)h->method;
    bool is_order = method_reveals_rank(kind);
    int64_t count = is_order ? h->cols : kind == DLA_LU || method_is_ldl(kind) ? h->columns_done : 0;
    int64_t first = method_is_ldl(kind) && h->triangle == DLA_UPPER ? h->cols - count : 0;
    bool within_pair = false;
    for (int64_t i = first; i < first + count; i++) {
        bool paired = method_is_ldl(kind) && pivots[i] < 0;
        int32_t index = paired ? ~pivots[i] : pivots[i];
        if (!between(index, 0, (is_order ? h->cols : h->rows) - 1) || (within_pair && !paired) ||
            (is_order && seen[index]))
            return false;
        if (is_order)
            seen[index] = true;
        within_pair = paired && !within_pair;
    }
    return !within_pair;
}

static bool read_lists(call *c, factor_input *input, char *lists, bool *seen) {
    const factor_header *h = &input->header;
    const char *path = input->file.name;
    int64_t bytes = factor_lists_bytes(h);
    if (c->comm.rank == 0 && dlai_file_read(&input->file, sizeof *h, lists, bytes) &&
        check_sum(c, path, "pivots", crc32_z(0, (const Bytef *)lists, (size_t)bytes), h->lists_checksum)) {
        dlai_reorder_bytes(little_endian(DLA_I32), lists, h->cols);
        if (!pivots_are_sound(h, (const int32_t *)(void *)lists, seen))
            (void)BAD_FILE(c, path, "the pivots are not those of any factorization");
    }
    if (dlai_call_agree(c))
        dlai_comm_broadcast(c->comm, 0, lists, bytes);
    return call_ok(c);
}

static bool read_entries(stored_array *entries, array_action action, factor_input *input) {
    if (dlai_array_run(entries, action, &input->file, entries_offset(&input->header)))
        check_sum(entries->c, input->file.name, "entries", entries->checksum, input->header.entries_checksum);
    return dlai_call_agree(entries->c);
}

static bool load(call *c, factor_input *input, dla_factors *f, bool verify_first, const char *task) {
    const factor_header *h = &input->header;
    char *lists = dlai_call_scratch(c, factor_lists_bytes(h), 1);
    bool *seen = dlai_call_zeros(c, h->cols, sizeof *seen);
    stored_array entries = {0};
    if (call_ok(c))
        entries = dlai_array_prepare(c, matrix_entries(&f->matrix), little_endian(f->scalars.type));
    if (call_ok(c) && input->only)
        dlai_array_restrict(&entries, input->only);
    entries.checksummed = true;
    entries.task = task;
    if (!dlai_call_agree(c) || !read_lists(c, input, lists, seen) ||
        (verify_first && !read_entries(&entries, ARRAY_SCAN, input)) ||
        !read_entries(&entries, ARRAY_READ, input))
        return false;
    size_t scalar_bytes = (size_t)block_bytes(f->scalars);
    memcpy(f->pivots, lists, (size_t)h->cols * sizeof *f->pivots);
    memcpy(f->scalars.data, lists + factor_lists_bytes(h) - scalar_bytes, scalar_bytes);
    dlai_reorder_bytes(little_endian(f->scalars.type), f->scalars.data, f->scalars.rows);
    f->rank = h->rank;
    f->zero_pivot = h->zero_pivot;
    return true;
}

bool dlai_factor_file_load(call *c, factor_input *input, dla_factors *f, bool verify_first) {
    return load(c, input, f, verify_first, NULL);
}

static dla_factors *allocate_factors(call *c, const factor_input *input, dla_grid *grid,
                                     const dla_layout *layout) {
    const factor_header *h = &input->header;
    if (h->columns_done < min64(h->rows, h->cols))
        (void)BAD_FILE(c, input->file.name,
                       "the factorization is unfinished: %" PRId64 " of %" PRId64 " columns are done",
                       h->columns_done, min64(h->rows, h->cols));
    dla_matrix a = {0};
    view shape;
    if (dlai_matrix_describe(c, grid, (dla_type)h->type, h->rows, h->cols, layout, &shape))
        matrix_allocate_as(c, &a, shape,
                           h->packed ? (structure){STRUCTURE_TRIANGULAR, {.lower = h->triangle == DLA_LOWER}}
                                     : GENERAL);
    dla_factor_options options = options_in(h);
    dla_factors *f = call_ok(c) ? dlai_factors_allocate(c, &a, (dla_method)h->method, &options) : NULL;
    dlai_matrix_clear(&a);
    return f;
}

dla_status dla_factors_load(dla_grid *grid, const char *path, const dla_layout *layout,
                            dla_factors **factors) {
    call c;
    factor_input input;
    dla_factors *made = NULL;
    if (dlai_call_begin(&c, __func__, grid) && dlai_check_path(&c, path))
        dlai_check_pointer(&c, "factors", factors);
    if (dlai_factor_file_open(&c, &input, path)) {
        made = allocate_factors(&c, &input, grid, layout);
        load(&c, &input, made, false, "read");
    }
    dlai_file_close(&input.file);
    if (dlai_call_agree(&c))
        dlai_move_to_device(&c, &made->matrix, false);
    if (call_ok(&c))
        dlai_factors_guard(made);
    if (call_settle(&c))
        dlai_progress("read", 1);
    else
        dla_factors_destroy(made);
    if (factors)
        *factors = call_ok(&c) ? made : NULL;
    return dlai_call_end(&c);
}
