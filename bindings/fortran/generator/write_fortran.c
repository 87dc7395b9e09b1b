#include "generator.h"

/* Every compiler takes the others' directives for comments. */
static void write_unchecked(FILE *out, const char *name) {
    fprintf(out, "!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n!DEC$ ATTRIBUTES NO_ARG_CHECK :: %s\n", name, name);
    fprintf(out, "!DIR$ IGNORE_TKR %s\n", name);
}

/* No continuation line suits every source form and line length, so the dummy arguments are single letters. */
static void write_f77_interface(FILE *out, const line *l) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, false, ordered);
    fputs("!\n! CALL DLA_", out);
    put_capitals(out, l->name);
    fputs("(", out);
    for (int i = 0; i < count; i++) {
        put_capitals(out, ordered[i]->name);
        fputs(", ", out);
    }
    fputs("INFO)\n      SUBROUTINE DLA_", out);
    put_capitals(out, l->name);
    fputs("(", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "%c,", 'A' + i);
    fputs("INFO)\n", out);
    for (int i = 0; i < count; i++) {
        char letter[] = {(char)('A' + i), '\0'};
        if (ordered[i]->kind->traits & UNTYPED) {
            write_unchecked(out, letter);
            fprintf(out, "      INTEGER, TARGET :: %s(*)\n", letter);
        } else {
            fprintf(out, "      %s %s\n", ordered[i]->kind->f77_type, letter);
        }
    }
    fputs("      " F77_INTEGER " INFO\n      END SUBROUTINE\n", out);
}

void write_include_file(FILE *out, const library *all) {
    fputs("! dla's constants and calls, for fixed and free form. Generated from twins.txt.\n", out);
    EACH (constant, c, all->constants, all->constant_count)
        fprintf(out, "      INTEGER, PARAMETER :: %s = %ld\n", c->name, c->value);
    fputs("      INTERFACE\n", out);
    EACH (line, l, all->lines, all->line_count)
        if (!(l->marks & (STRUCT | INTERNAL)))
            write_f77_interface(out, l);
    fputs("      END INTERFACE\n", out);
}

static void write_derived_type(FILE *out, const line *l) {
    fprintf(out, "\ntype, bind(c), public :: dla_%s\n", l->name);
    EACH (argument, a, l->arguments, l->count)
        fprintf(out, "  %s :: %s = 0\n", a->kind->module_type, a->name);
    fputs("end type\n", out);
}

static void write_dummy(FILE *out, const argument *a, const variant *v) {
    unsigned traits = a->kind->traits;
    if (traits & UNCHECKED)
        write_unchecked(out, a->name);
    const char *type = traits & BY_TYPE        ? v->scalar
                       : traits & BY_PRECISION ? v->real
                       : traits & UNCHECKED    ? "integer(c_int)"
                                               : a->kind->module_type;
    const char *shape = !(traits & BY_RANK) ? "" : v->rank == 1 ? "(*)" : "(1, *)";
    fputs("    ", out);
    expand(out, type, a);
    fprintf(out, "%s%s :: %s%s\n", a->kind->attributes, a->optional ? ", optional" : "", a->name, shape);
}

static void write_specific(FILE *out, const line *l, const variant *v) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, true, ordered);
    const argument *result = function_result(l);
    fprintf(out, "  %s dla_%s%s( &\n      ", result ? "function" : "subroutine", l->name, v->suffix);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%s", ordered[i]->name, i + 1 < count || !result ? ", " : "");
    if (result) {
        fprintf(out, ") result(%s) bind(c, name='dla_%s%s_')\n    import\n    ", result->name, l->name,
                v->suffix);
        expand(out, result->kind->module_type, result);
        fprintf(out, " :: %s\n", result->name);
    } else {
        fputs("info)\n    import\n    integer(c_int), intent(out), optional :: info\n", out);
    }
    for (int i = 0; i < count; i++)
        write_dummy(out, ordered[i], v);
    fprintf(out, "  end %s\n", result ? "function" : "subroutine");
}

static void write_generic(FILE *out, const line *l) {
    const variant *variants;
    int count = variants_of(l, &variants);
    fprintf(out, "\n%s :: dla_%s\ninterface dla_%s\n", l->marks & INTERNAL ? "private" : "public", l->name,
            l->name);
    EACH (variant, v, variants, count)
        write_specific(out, l, v);
    fputs("end interface\n", out);
}

void write_module(FILE *out, const library *all) {
    fputs("! The module's constants, structs and interfaces. Generated from twins.txt.\n", out);
    EACH (constant, c, all->constants, all->constant_count)
        fprintf(out, "integer(c_int), parameter, public :: %s = %ld\n", c->name, c->value);
    EACH (line, l, all->lines, all->line_count)
        if (l->marks & STRUCT)
            write_derived_type(out, l);
    EACH (line, l, all->lines, all->line_count)
        if (!(l->marks & (STRUCT | F77)))
            write_generic(out, l);
}
