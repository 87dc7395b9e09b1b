#include "formats/format.h"
#include "pages/pages.h"

static const char introduction[] =
    ".SH NAME\n"
    "dla, dla\\-serial \\- dense linear algebra on one process or many\n"
    ".SH SYNOPSIS\n"
    ".B dla\n.I COMMAND OPERAND\\fR...\n.RI [ OPTION ...]\n.br\n.B dla \\-\\-version\n"
    ".SH DESCRIPTION\n"
    ".B dla\nsolves, multiplies and decomposes matrices in files. It runs on many ranks under\n.B mpirun\nor "
    "with\n.BR \\-n .\n"
    ".B dla\\-serial\nis the same program without MPI.\n"
    "The report goes to stdout, and so does a small result for which no file is named.\n";

static const char files[] =
    ".PP\nAn input's format is told from its content, and a result's from its name.\n"
    "An array of an archive is named after a colon, as in\n.BR data.npz:A ,\n.B data.mat:A\nor\n.BR "
    "data.h5:/run/A ;\n"
    "the name may be left out if there is only one. Writing an array keeps the archive's others.\n"
    "Text may have a title, a header, comments and row labels. Where it is ambiguous, add\n"
    ".BI :skip\\-rows= N\\fR,\n.BI :skip\\-columns= N\\fR,\n.B :decimal=point\nor\n.B :decimal=comma\nto its "
    "name.\n"
    "The name\n.B \\-\nis stdin or stdout.\n";

static const char ending[] =
    ".SH EXIT STATUS\n"
    ".TP\n0\nSuccess, perhaps with a warning.\n"
    ".TP\n1\nA numerical failure: a singular or indefinite matrix, an overflow, or no convergence.\n"
    ".TP\n2\nBad usage or input, a file that cannot be written, or too little memory.\n"
    ".TP\n3\nA GPU has failed, or DLA_DEVICE=required has found none.\n"
    ".TP\n128 + N\nSignal N ended the job.\n"
    ".SH EXAMPLES\n.EX\n"
    "dla solve a.csv b.csv\n"
    "dla factor data.h5:/A \\-o a.factors \\-n 4\n"
    "dla solve \\-\\-factors a.factors data.h5:/b \\-o data.h5:/x\n"
    ".EE\n"
    ".SH SEE ALSO\n.BR mpirun (1),\nand the manual's page\n.IR docs/command.md ,\nwhich is installed in\n.IR "
    "share/doc/dla .\n";

/* A bare hyphen would be set as one that no shell takes for a minus. */
static void print_escaped(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    for (; *text; text++)
        printf("%s%c", *text == '-' ? "\\" : "", *text);
    fputs(after, stdout);
}

static void print_flag(const flag *f) {
    puts(".TP");
    if (f->letter)
        printf("\\fB\\-%c\\fR, ", f->letter);
    print_escaped("\\fB\\-\\-", f->name, "\\fR");
    if (f->value)
        print_escaped(" \\fI", f->value, "\\fR");
    print_escaped("\n\\&", f->help, "\n");
}

void print_man_page(void) {
    printf(".TH DLA 1 \"\" \"dla %s\" \"User Commands\"\n%s.SH COMMANDS\n", dla_version(), introduction);
    for (const command *c = first_command(); c; c = c->next) {
        printf(".SS dla %s %s\n", c->name, c->operands);
        print_escaped("", c->summary, "\n");
        for (const flag *f = c->flags; f->name; f++)
            print_flag(f);
    }
    puts(".SH OPTIONS OF EVERY COMMAND");
    for (int i = 0; i < COMMON_FLAGS; i++)
        print_flag(&common_flags[i]);
    print_escaped(".SH FORMATS\n", known_formats(), ".\n");
    printf("%s%s", files, ending);
}
