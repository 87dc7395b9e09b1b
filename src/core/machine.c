#include "core/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Whole numbers read alike in every locale. */
static const struct entry {
    const char *name;
    size_t offset;
    double unit;
} ENTRIES[] = {
    {"gemm_mflops", offsetof(machine, flops), 1e6},
    {"host_latency_ns", offsetof(machine, host.latency), 1e-9},
    {"host_mb_per_s", offsetof(machine, host.bandwidth), 1e6},
    {"network_latency_ns", offsetof(machine, network.latency), 1e-9},
    {"network_mb_per_s", offsetof(machine, network.bandwidth), 1e6},
};

enum { ENTRY_COUNT = sizeof ENTRIES / sizeof *ENTRIES, LARGEST = 1000000000, LONGEST_FILE = 16384 };

static const char BLANKS[] = " \t", BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static double *field_of(machine *m, const struct entry *e) {
    return (double *)(void *)((char *)m + e->offset);
}

/* Returns what is wrong with a line that is not blank, or NULL. */
static const char *read_entry(char *text, machine *m) {
    size_t length = strcspn(text, " \t=:");
    for (const struct entry *e = ENTRIES; e < ENTRIES + ENTRY_COUNT; e++) {
        if (length != strlen(e->name) || strncmp(text, e->name, length) != 0)
            continue;
        long long value = strtoll(text + length + strspn(text + length, " \t=:"), &text, 10);
        *field_of(m, e) = (double)value * e->unit;
        bool valid = value >= 1 && value <= LARGEST && !text[strspn(text, BLANKS)];
        return valid ? NULL : "needs a whole number from 1 to 1000000000 after its name";
    }
    return "does not begin with gemm_mflops, host_latency_ns, host_mb_per_s, network_latency_ns or "
           "network_mb_per_s";
}

static void read_profile(failure *f, const char *path, char *text, machine *m) {
    int entries = 0;
    text += strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    for (int number = 1; text && f->status == DLA_OK; number++) {
        char *end = strpbrk(text, "\r\n");
        char *next = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
        text[strcspn(text, "#\r\n")] = '\0';
        text += strspn(text, BLANKS);
        const char *problem = *text ? read_entry(text, m) : NULL;
        entries += *text != '\0';
        if (problem)
            dlai_fail(f, DLA_ERR_FORMAT, "line %d of DLA_MACHINE's file %s %s", number, path, problem);
        text = next;
    }
    if (entries == 0)
        dlai_fail(f, DLA_ERR_FORMAT, "DLA_MACHINE's file %s holds no speed; `dla tune` writes one", path);
}

machine dlai_machine_read(failure *f) {
    machine m = {45e9 * (double)max64(1, dla_blas_threads()), .host = {1.5e-6, 10e9}, .network = {3e-6, 8e9}};
    const char *path = getenv("DLA_MACHINE");
    if (!path || !*path)
        return m;
    FILE *file = fopen(path, "r");
    char text[LONGEST_FILE + 1] = "";
    size_t length = file ? fread(text, 1, LONGEST_FILE, file) : 0;
    if (!file || ferror(file))
        dlai_fail(f, DLA_ERR_IO, "cannot read DLA_MACHINE's file %s: %s", path, strerror(errno));
    else if (length == LONGEST_FILE || strlen(text) < length)
        dlai_fail(f, DLA_ERR_FORMAT,
                  "DLA_MACHINE's file %s is not a profile, which is ASCII or UTF-8 text of under 16 KB",
                  path);
    else
        read_profile(f, path, text, &m);
    if (file)
        fclose(file);
    return m;
}

bool dlai_machine_print(int descriptor, machine m) {
    bool written =
        dprintf(descriptor,
                "# A machine's speeds, for dla's cost model. Set DLA_MACHINE to this file's path.\n") > 0;
    for (const struct entry *e = ENTRIES; e < ENTRIES + ENTRY_COUNT && written; e++)
        if (*field_of(&m, e) > 0)
            written = dprintf(descriptor, "%s %lld\n", e->name,
                              llround(fmin(LARGEST, fmax(1, *field_of(&m, e) / e->unit)))) > 0;
    return written;
}
