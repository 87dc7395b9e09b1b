/* Usage: twins DESCRIPTORS LIST HEADER...
 * Writes its files into the working directory. DESCRIPTORS is 1 if the compiler passes those of actual.c. */
#include "generator.h"

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file)
        give_up("cannot open", path);
    return file;
}

static void write_file(const char *path, void (*write)(FILE *, const library *), const library *all) {
    FILE *out = open_file(path, "w");
    write(out, all);
    if (ferror(out) || fclose(out) != 0)
        give_up("cannot write", path);
}

int main(int argc, char **argv) {
    static library all;
    all.has_descriptors = argc > 1 && *argv[1] == '1';
    for (int i = 2; i < argc; i++) {
        FILE *file = open_file(argv[i], "r");
        (i == 2 ? read_list : read_constants)(&all, file);
        fclose(file);
    }
    write_file("structs.h", write_structs, &all);
    write_file("twins.c", write_twins, &all);
    write_file("twins_mpi.c", write_mpi_twins, &all);
    write_file("fortran-calls.md", write_manual, &all);
    write_file("interfaces.inc", write_module, &all);
    write_file("procedures.inc", write_module_procedures, &all);
    write_file("include/dla.inc", write_include_file, &all);
    write_file("include/gfortran.specs.f95/dla.inc", write_plain_include_file, &all);
    return 0;
}
