/* NumPy's archives are ZIP files of .npy members. The library reads a member from a scratch file. */
#include "formats/names.h"
#include "formats/system.h"

#include <dla/runtime.h>
#include <inttypes.h>
#include <string.h>
#include <zip.h>

#define SUFFIX ".npy"

enum { NPY_PREFIX_BYTES = 10, NPY_HEADER_BYTES = 128 };

static const codec npz;
static scratch member;

static zip_t *open_archive(array_file *f, const char *path, int flags) {
    int code;
    zip_t *archive = zip_open(path, flags, &code);
    if (!archive) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        fail(f, "it cannot be opened as a NumPy archive: %s", zip_error_strerror(&error));
        zip_error_fini(&error);
    }
    return archive;
}

static const char *member_name(const array_file *f) {
    static char name[PATH_MAX + sizeof SUFFIX];
    snprintf(name, sizeof name, "%s" SUFFIX, f->name);
    return name;
}

static bool list(array_file *f) {
    zip_t *archive = open_archive(f, f->source, ZIP_RDONLY);
    if (!archive)
        return false;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        char name[PATH_MAX];
        const char *stored = zip_get_name(archive, (zip_uint64_t)i, 0);
        snprintf(name, sizeof name, "%s", stored ? stored : "");
        char *dot = strrchr(name, '.');
        bool is_array = dot && strcmp(dot, SUFFIX) == 0;
        if (is_array)
            *dot = '\0';
        note_name(f, name, is_array);
    }
    zip_discard(archive);
    return !*f->fault;
}

/* libzip checks the CRC when the member's end is read. */
static bool extract(array_file *f, zip_file_t *stored) {
    char chunk[1 << 16];
    bool has_room = open_scratch(&member, NULL);
    for (zip_int64_t got; has_room && (got = zip_fread(stored, chunk, sizeof chunk)) != 0;) {
        if (got < 0)
            return fail(f, "\"%s\" is damaged: %s", f->name, zip_file_strerror(stored));
        has_room = fwrite(chunk, (size_t)got, 1, member.stream) == 1;
    }
    f->source = member.path;
    return (has_room && fflush(member.stream) == 0) || fail_for_scratch(f);
}

static bool open_array(array_file *f) {
    zip_t *archive = open_archive(f, f->source, ZIP_RDONLY);
    if (!archive)
        return false;
    zip_file_t *stored = zip_fopen(archive, member_name(f), 0);
    if (stored) {
        extract(f, stored);
        zip_fclose(stored);
    } else if (zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_NOENT)
        fail_for_name(f, &npz);
    else
        fail(f, "\"%s\" cannot be read: %s", f->name, zip_strerror(archive));
    zip_discard(archive);
    return !*f->fault;
}

static bool create(array_file *f, const char *draft) {
    const array *a = &f->array;
    char shape[48], text[NPY_HEADER_BYTES];
    if (a->is_flat)
        snprintf(shape, sizeof shape, "%" PRId64 ",", a->rows * a->cols);
    else
        snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, a->rows, a->cols);
    snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%s), }",
             __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', is_complex(a->type) ? 'c' : 'f',
             (int)dla_type_size(a->type), a->by_rows || a->is_flat ? "False" : "True", shape);
    int length = NPY_HEADER_BYTES - NPY_PREFIX_BYTES;
    return (open_scratch(&member, draft) &&
            fprintf(member.stream, "\x93NUMPY\1%c%c%c%-*s\n", 0, length, 0, length - 1, text) > 0) ||
           fail_to_write(f, NULL);
}

static bool write_tile(array_file *f, tile t) {
    return fwrite(t.data, (size_t)(t.rows * t.cols * dla_type_size(f->array.type)), 1, member.stream) == 1 ||
           fail_to_write(f, NULL);
}

static bool finish(array_file *f, const char *draft) {
    if (fflush(member.stream) != 0 || (f->has_contents && !copy_file(f->path, draft)))
        return fail_to_write(f, NULL);
    zip_t *archive = open_archive(f, draft, f->has_contents ? 0 : ZIP_TRUNCATE);
    if (!archive)
        return false;
    zip_source_t *source = zip_source_file(archive, member.path, 0, -1);
    zip_int64_t index = source ? zip_file_add(archive, member_name(f), source, ZIP_FL_OVERWRITE) : -1;
    if (index < 0)
        zip_source_free(source);
    if (index >= 0 && zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
        zip_close(archive) == 0)
        return true;
    fail_to_write(f, zip_strerror(archive));
    zip_discard(archive);
    return false;
}

static void close_member(void) {
    close_scratch(&member);
}

static const codec npz = {.list = list,
                          .open = open_array,
                          .create = create,
                          .write = write_tile,
                          .finish = finish,
                          .close = close_member};

__attribute__((constructor)) static void add_format(void) {
    formats[FORMAT_NPZ].codec = &npz;
}
