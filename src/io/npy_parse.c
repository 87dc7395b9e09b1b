/* The header is a Python dictionary with the keys 'descr', 'fortran_order' and 'shape'. */
#include "io/npy.h"
#include "io/shared_file.h"
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    call *c;
    const char *path;
    char *next;
    npy_header *header;
} parser;

static bool takes(parser *p, const char *token) {
    p->next += strspn(p->next, " \t\r\n");
    bool found = strncmp(p->next, token, strlen(token)) == 0;
    p->next += found ? strlen(token) : 0;
    return found;
}

static bool fail_expecting(parser *p, const char *what) {
    size_t shown = 0;
    while (shown < 20 && p->next[shown] >= ' ' && p->next[shown] <= '~')
        shown++;
    return BAD_FILE(p->c, p->path, "the header has \"%.*s\" where %s should be", (int)shown, p->next, what);
}

static bool expect(parser *p, const char *token) {
    return takes(p, token) || fail_expecting(p, token);
}

/* NULL after a failure. */
static const char *take_string(parser *p) {
    char *end = takes(p, "'") || takes(p, "\"") ? strchr(p->next, p->next[-1]) : NULL;
    if (!end) {
        fail_expecting(p, "a quoted word");
        return NULL;
    }
    const char *text = p->next;
    *end = '\0';
    p->next = end + 1;
    return text;
}

static bool take_type(parser *p) {
    if (takes(p, "["))
        return BAD_FILE(p->c, p->path, "the array has named fields; save one of them");
    const char *text = take_string(p);
    if (!text)
        return false;
    const char *code = text + (*text && strchr("<>|=", *text));
    char *end = NULL;
    long bytes = *code ? strtol(code + 1, &end, 10) : 0;
    encoding *e = &p->header->encoding;
    *e = (encoding){*code, bytes > 0 && bytes <= 16 && !*end ? (int)bytes : 0,
                    *text == (HOST_IS_BIG_ENDIAN ? '<' : '>')};
    return dlai_encoding_is_known(*e) ||
           BAD_FILE(
               p->c, p->path,
               "the dtype '%.20s' is not Boolean, integer, or real or complex of up to double precision; "
               "convert the array with astype()",
               text);
}

static bool take_order(parser *p) {
    p->header->by_rows = takes(p, "False");
    return p->header->by_rows || takes(p, "True") || fail_expecting(p, "True or False");
}

static bool take_shape(parser *p) {
    int64_t sizes[2] = {1, 1};
    int dimensions = 0;
    for (bool more = expect(p, "("); call_ok(p->c) && !takes(p, ")"); more = takes(p, ",")) {
        if (!more || *p->next < '0' || *p->next > '9')
            return fail_expecting(p, more ? "a size" : ")");
        sizes[dimensions++ % 2] = strtoll(p->next, &p->next, 10);
        takes(p, "L"); /* from Python 2 */
    }
    if (dimensions < 1 || dimensions > 2)
        return BAD_FILE(p->c, p->path, "the array has %d dimensions; reshape it to 1 or 2", dimensions);
    if (max64(sizes[0], sizes[1]) > MAX_DIMENSION)
        return BAD_FILE(p->c, p->path, "the array is beyond the limit of %d rows or columns", MAX_DIMENSION);
    p->header->rows = sizes[0];
    p->header->cols = sizes[1];
    return call_ok(p->c);
}

static bool take_dictionary(parser *p) {
    enum { KEYS = 3 };
    static const char *const keys[KEYS] = {"descr", "fortran_order", "shape"};
    static bool (*const take_value[KEYS])(parser *) = {take_type, take_order, take_shape};
    bool seen[KEYS] = {false};
    for (bool more = expect(p, "{"); call_ok(p->c) && !takes(p, "}"); more = takes(p, ",")) {
        const char *key = more ? take_string(p) : NULL;
        if (!key)
            return fail_expecting(p, "}");
        int which = 0;
        while (which < KEYS && strcmp(key, keys[which]) != 0)
            which++;
        if (which == KEYS)
            return BAD_FILE(p->c, p->path, "the header's key '%.20s' is unknown", key);
        seen[which] = expect(p, ":") && take_value[which](p);
    }
    for (int which = 0; which < KEYS; which++)
        if (!seen[which])
            return BAD_FILE(p->c, p->path, "the header lacks '%s'", keys[which]);
    return takes(p, "") && (!*p->next || fail_expecting(p, "its end")) && call_ok(p->c);
}

bool dlai_npy_parse(call *c, const char *path, char *head, int64_t size, npy_header *h) {
    const uint8_t *bytes = (const uint8_t *)head;
    if (size == 0 || memcmp(head, NPY_MAGIC, (size_t)min64(size, NPY_MAGIC_BYTES)) != 0)
        return BAD_FILE(c, path, "%s",
                        size ? "not a .npy file, as numpy.save() writes them" : "the file is empty");
    int version = bytes[NPY_MAGIC_BYTES];
    int minor = bytes[NPY_MAGIC_BYTES + 1];
    int64_t start = version == 1 ? 10 : 12;
    if (size >= start && (version < 1 || version > 3 || minor != 0))
        return BAD_FILE(c, path, "the format version %d.%d is unknown; 1.0, 2.0 and 3.0 are read", version,
                        minor);
    int64_t length = 0;
    for (int64_t i = start - 1; i >= NPY_MAGIC_BYTES + 2; i--)
        length = length << 8 | bytes[i];
    h->offset = start + length;
    if (size < h->offset)
        return BAD_FILE(c, path, "the file is cut short in its header");
    if (length > NPY_LONGEST_HEADER)
        return BAD_FILE(c, path, "the header is longer than the limit of %d bytes", NPY_LONGEST_HEADER);
    head[h->offset] = '\0';
    return take_dictionary(&(parser){c, path, head + start, h});
}
