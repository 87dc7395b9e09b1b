#include "matrices.h"
#include "report.h"

#include <string.h>

/* The library writes Matrix Market under any name but NumPy's, which would surprise who asks for out.csv. */
static void check_suffix(invocation *in, const char *path) {
    const char *suffix = strrchr(path, '.');
    if (suffix && !strchr(suffix, '/') && strcasecmp(suffix, ".npy") != 0 &&
        strcasecmp(suffix, ".mtx") != 0 && strcasecmp(suffix, ".gz") != 0)
        give_up(in, EXIT_USAGE, "%s must end in .npy, .mtx or .mtx.gz", path);
}

static dla_write_options choose_options(invocation *in) {
    static const char *const formats[] = {"array", "coordinate", NULL};
    static const char *const fields[] = {"auto", "real", "complex", "integer", "pattern", NULL};
    static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};
    return (dla_write_options){.format = (dla_file_format)flag_choice(in, "format", formats),
                               .field = (dla_file_field)flag_choice(in, "field", fields),
                               .symmetry = (dla_symmetry)flag_choice(in, "symmetry", symmetries),
                               .c_order = flag_choice(in, "order", (const char *const[]){"F", "C", NULL}),
                               .flat = flag_value(in, "flat") != NULL};
}

static void convert(invocation *in) {
    static const char *const types[] = {"auto", "float32", "float64", "complex64", "complex128", NULL};
    dla_type type = (dla_type)flag_choice(in, "type", types);
    dla_write_options options = choose_options(in);
    check_suffix(in, in->operands[1]);
    dla_matrix *a = read_matrix(in, in->operands[0]);
    double start = dla_seconds();
    if (a && type != DLA_DEFAULT_TYPE && type != dla_matrix_type(a))
        a = copy_matrix(in, a, type);
    if (!a)
        return;
    report_matrix(in, a);
    report_number(in, "seconds", dla_seconds() - start);
    succeeded(in, dla_matrix_write(a, in->operands[1], &options));
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "convert",
        "IN OUT",
        "Copy a matrix between .mtx, .mtx.gz and .npy files.",
        2,
        2,
        {{"type", 0, "NAME", "float32, float64, complex64 or complex128"},
         {"order", 0, "F|C", "for .npy: by columns, the default, or by rows"},
         {"flat", 0, NULL, "for .npy: give a single row or column one dimension"},
         {"format", 0, "NAME", "for .mtx: array or coordinate"},
         {"field", 0, "NAME", "for .mtx: real, complex, integer or pattern"},
         {"symmetry", 0, "NAME", "for .mtx: general, symmetric, skew-symmetric or hermitian"}},
        .run = convert};
    register_command(&c);
}
