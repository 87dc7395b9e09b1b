#include "files.h"
#include "matrices.h"
#include "report.h"

#include <float.h>

static const char *const types[] = {"auto", "float32", "float64", "complex64", "complex128", NULL};
static const char *const orders[] = {"F", "C", NULL};
static const char *const listings[] = {"array", "coordinate", NULL};
static const char *const fields[] = {"auto", "real", "complex", "integer", "pattern", NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};

static dla_write_options choose_options(invocation *in) {
    return (dla_write_options){.format = (dla_file_format)flag_choice(in, "format"),
                               .field = (dla_file_field)flag_choice(in, "field"),
                               .symmetry = (dla_symmetry)flag_choice(in, "symmetry"),
                               .c_order = flag_choice(in, "order"),
                               .flat = flag_value(in, "flat") != NULL};
}

/* Flushing an entry to zero is a rounding error only beside a larger one that keeps its digits. */
static bool check_underflow(invocation *in, const dla_matrix *a, dla_type type) {
    double largest = 0;
    if (is_single(type) && !is_single(dla_matrix_type(a)))
        succeeded(in, dla_norm(DLA_NORM_MAX, a, &largest));
    if (largest > 0 && largest < FLT_MIN)
        give_up(in, EXIT_NUMERICAL, "the largest entry, %g, is too small for single precision", largest);
    return in->exit_status == 0;
}

static void convert(invocation *in) {
    dla_type type = (dla_type)flag_choice(in, "type");
    dla_write_options options = choose_options(in);
    if (in->exit_status == 0)
        check_write(in, in->operands[1], &options);
    dla_matrix *a = read_matrix(in, in->operands[0]);
    double start = dla_seconds();
    if (a && type != DLA_DEFAULT_TYPE && type != dla_matrix_type(a))
        a = check_underflow(in, a, type) ? copy_matrix(in, a, type) : NULL;
    if (!a)
        return;
    report_matrix(in, a);
    report_number(in, "seconds", dla_seconds() - start);
    write_file(in, a, in->operands[1], &options);
}

__attribute__((constructor)) static void add_command(void) {
    static command c = {
        "convert",
        "IN OUT",
        "Copy a matrix to another format or type.",
        2,
        2,
        {{"type", 0, "NAME", "float32, float64, complex64 or complex128", types},
         {"order", 0, "F|C", "for .npy and .npz: by columns, the default, or by rows", orders},
         {"flat", .help = "for .npy, .npz and .h5: give a single row or column one dimension"},
         {"format", 0, "NAME", "for .mtx: array or coordinate", listings},
         {"field", 0, "NAME", "for .mtx: real, complex, integer or pattern", fields},
         {"symmetry", 0, "NAME", "for .mtx: general, symmetric, skew-symmetric or hermitian", symmetries}},
        .writes_last_operand = true,
        .run = convert};
    register_command(&c);
}
