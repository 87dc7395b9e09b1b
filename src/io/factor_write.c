#include "core/progress.h"
#include "dist/handles/operands.h"
#include "io/factor_file.h"
#include "io/shared_file.h"
#include <endian.h>
#include <string.h>
#include <zlib.h>

static uint64_t bits_of(double part) {
    uint64_t bits;
    memcpy(&bits, &part, sizeof bits);
    return bits;
}

static uint64_t column_digest(view a, int64_t col, span rows) {
    block mine = view_local(view_cols(a, col, col + 1));
    uint64_t sum = 0;
    int64_t local = axis_local(a.rows, rows.start);
    for (span run = {0, rows.start}; (run = axis_next_run(a.rows, run.end)).start < rows.end;) {
        for (int64_t row = run.start; row < min64(run.end, rows.end); row++) {
            dla_scalar value = dlai_block_get(mine, local++, 0);
            uint64_t place = mix_bits((uint64_t)col << 32 | (uint64_t)row);
            sum += mix_bits(mix_bits(place ^ bits_of(creal(value))) ^ bits_of(cimag(value)));
        }
    }
    return sum;
}

uint64_t dlai_fingerprint(call *c, view a, dla_triangle part) {
    uint64_t sum = 0;
    for (int64_t j = 0; j < axis_count(a.cols); j++) {
        int64_t col = axis_global(a.cols, j);
        int64_t m = a.rows.length;
        sum += column_digest(
            a, col, (span){part == DLA_LOWER ? min64(col, m) : 0, part == DLA_UPPER ? min64(col + 1, m) : m});
    }
    int64_t words[2] = {(int64_t)(sum & UINT32_MAX), (int64_t)(sum >> 32)}; /* whose sums cannot overflow */
    dlai_comm_allreduce(c->comm, REDUCE_SUM, DLA_I64, words, 2);
    return ((uint64_t)words[0] + ((uint64_t)words[1] << 32)) | 1;
}

static factor_header header_of(const dla_factors *f) {
    view a = f->matrix.view;
    return (factor_header){FACTOR_MAGIC,
                           f->kind == DLA_LQ || matrix_is_packed(&f->matrix) ? FACTOR_VERSION : 1,
                           f->kind,
                           a.type,
                           f->options.triangle,
                           a.rows.length,
                           a.cols.length,
                           .rank = f->rank,
                           .packed = matrix_is_packed(&f->matrix),
                           .zero_pivot = f->zero_pivot,
                           .tolerance = f->options.has_tolerance ? f->options.tolerance : -1};
}

static void write_front(const saving *s, file *output, factor_header h) {
    const dla_factors *f = s->factors;
    int64_t bytes = factor_lists_bytes(&h);
    char *scalars = s->lists + bytes - block_bytes(f->scalars);
    memcpy(s->lists, f->pivots, (size_t)h.cols * sizeof *f->pivots);
    memcpy(scalars, f->scalars.data, (size_t)block_bytes(f->scalars));
    dlai_reorder_bytes(little_endian(DLA_I32), s->lists, h.cols);
    dlai_reorder_bytes(little_endian(f->scalars.type), scalars, f->scalars.rows);
    h.columns_done = s->stamp.columns_done;
    h.fingerprint = s->stamp.fingerprint;
    h.lists_checksum = crc32_z(0, (const Bytef *)s->lists, (size_t)bytes);
    h.entries_checksum = s->entries.checksum;
    dlai_reorder_bytes(little_endian(DLA_I64), (uint64_t *)&h + 1, sizeof h / 8 - 1);
    h.header_checksum = htole64(crc32_z(0, (const Bytef *)&h, offsetof(factor_header, header_checksum)));
    dlai_file_write(output, 0, &h, sizeof h);
    dlai_file_write(output, sizeof h, s->lists, bytes);
}

void dlai_factor_file_save(saving *s) {
    call *c = s->entries.c;
    factor_header h = header_of(s->factors);
    shared_output output;
    if (dlai_output_open(c, &output, s->path) &&
        dlai_array_run(&s->entries, ARRAY_WRITE, &output.file, (int64_t)sizeof h + factor_lists_bytes(&h)) &&
        c->comm.rank == 0)
        write_front(s, &output.file, h);
    dlai_output_close(c, &output);
}

saving dlai_factor_file_plan(call *c, const dla_factors *f, const char *path) {
    view a = matrix_entries(&f->matrix);
    factor_header h = header_of(f);
    saving s = {f, .path = path, .entries = dlai_array_prepare(c, a, little_endian(a.type))};
    s.lists = dlai_call_zeros(c, c->comm.rank == 0 ? factor_lists_bytes(&h) : 0, 1);
    s.entries.checksummed = true;
    return s;
}

dla_status dla_factors_save(const dla_factors *factors, const char *path) {
    call c;
    saving s = {0};
    if (BEGIN_WITH_PACKED(&c, __func__, 1, {"factors", dlai_factors_operand(factors)}) &&
        dlai_check_not_stale(&c, factors) && dlai_check_path(&c, path))
        s = dlai_factor_file_plan(&c, factors, path);
    if (dlai_call_agree(&c)) {
        s.stamp.columns_done = factors->scalars.rows;
        s.entries.task = "write";
        dlai_factor_file_save(&s);
    }
    if (call_ok(&c))
        dlai_progress("write", 1);
    return dlai_call_end(&c);
}

dla_status dla_factors_check_save(dla_grid *grid, const char *path) {
    call c;
    if (dlai_call_begin(&c, __func__, grid))
        dlai_check_path(&c, path);
    dlai_output_try(&c, path);
    return dlai_call_end(&c);
}
