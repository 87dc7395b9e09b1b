/* Version 5 is a header and then an element for each variable, led by its type and length. Elements are
 * copied as they are, since matio's own way to replace a variable drops the objects that it does not
 * understand. */
#include "formats/mat/mat.h"

#include "formats/system.h"
#include <byteswap.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { NATIVE_ORDER = 'M' << 8 | 'I', TAG_BYTES = 8 };

typedef struct header {
    char text[116];
    char subsystem[8]; /* the offset of the element that holds the objects' data, if there is one */
    uint16_t version, order;
} header;

/* With its tag, or 0 at the end of the file. */
static int64_t element_bytes(FILE *file, const header *h, int64_t offset) {
    uint32_t tag[2];
    if (fseeko(file, offset, SEEK_SET) != 0 || fread(tag, sizeof tag, 1, file) != 1)
        return 0;
    return TAG_BYTES + (int64_t)(h->order == NATIVE_ORDER ? tag[1] : bswap_32(tag[1]));
}

bool check_elements(array_file *f, const char *path) {
    FILE *file = fopen(path, "rbe");
    header h;
    struct stat found = {0};
    int64_t end = sizeof h;
    bool is_open = file && fstat(fileno(file), &found) == 0 && fread(&h, sizeof h, 1, file) == 1;
    for (int64_t bytes; is_open && (bytes = element_bytes(file, &h, end)) > 0;)
        end += bytes;
    if (!close_after(file, is_open))
        return fail_to_read(f);
    return end == found.st_size || fail(f, "the file is cut short or damaged");
}

static bool copy_element(FILE *from, int64_t offset, int64_t bytes, FILE *to) {
    return fseeko(from, offset, SEEK_SET) == 0 && copy_bytes(from, to, bytes);
}

static bool is_next_variable(mat_t *old, const char *name) {
    matvar_t *v = Mat_VarReadNextInfo(old);
    bool matches = v && v->name && strcmp(v->name, name) == 0;
    Mat_VarFree(v);
    return matches;
}

static bool inflates(FILE *file) {
    Bytef packed[1 << 14], plain[1 << 16];
    z_stream z = {0};
    int status = inflateInit(&z);
    while (status == Z_OK) {
        if (z.avail_in == 0) {
            z.avail_in = (uInt)fread(packed, 1, sizeof packed, file);
            z.next_in = packed;
        }
        z.next_out = plain;
        z.avail_out = sizeof plain;
        status = inflate(&z, Z_NO_FLUSH);
    }
    inflateEnd(&z);
    return status == Z_STREAM_END;
}

bool check_checksum(array_file *f, mat_t *names) {
    FILE *file = fopen(f->source, "rbe");
    header h;
    bool is_open = file && fread(&h, sizeof h, 1, file) == 1 && Mat_Rewind(names) == 0;
    for (int64_t offset = sizeof h, bytes; is_open && (bytes = element_bytes(file, &h, offset)) > 0;
         offset += bytes)
        if (is_next_variable(names, f->name) && !inflates(file))
            fail(f, "\"%s\" is damaged: its compressed data fail their check", f->name);
    return (close_after(file, is_open) || fail_to_read(f)) && !*f->fault;
}

/* The subsystem's element stays the last. */
static bool merge(array_file *f, mat_t *names, FILE *old, FILE *added, FILE *to) {
    header h;
    int64_t subsystem, offset = sizeof h, bytes;
    if (fread(&h, sizeof h, 1, old) != 1 || fwrite(&h, sizeof h, 1, to) != 1)
        return false;
    if (h.order != NATIVE_ORDER)
        return fail_to_write(f, "it has another byte order than this machine");
    memcpy(&subsystem, h.subsystem, sizeof subsystem);
    for (; offset != subsystem && (bytes = element_bytes(old, &h, offset)) > 0; offset += bytes)
        if (!is_next_variable(names, f->name) && !copy_element(old, offset, bytes, to))
            return false;
    if (ferror(old) || !copy_element(added, sizeof h, INT64_MAX, to))
        return false;
    if (offset != subsystem)
        return true;
    subsystem = ftello(to);
    memcpy(h.subsystem, &subsystem, sizeof subsystem);
    return copy_element(old, offset, INT64_MAX, to) && fseeko(to, 0, SEEK_SET) == 0 &&
           fwrite(&h, sizeof h, 1, to) == 1;
}

bool splice_elements(array_file *f, mat_t *old, const char *addition, const char *draft) {
    FILE *kept = fopen(f->path, "rbe");
    FILE *added = kept ? fopen(addition, "rbe") : NULL;
    FILE *to = added ? fopen(draft, "wbe") : NULL;
    return close_after(kept, close_after(added, close_after(to, to && merge(f, old, kept, added, to)))) ||
           fail_to_write(f, NULL);
}
