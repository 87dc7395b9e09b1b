#include "generator.h"

#include <string.h>

/* Every compiler takes the others' directives for comments. */
static void write_unchecked(FILE *out, const char *name) {
    fprintf(out, "!GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n!DEC$ ATTRIBUTES NO_ARG_CHECK :: %s\n", name, name);
    fprintf(out, "!DIR$ IGNORE_TKR %s\n", name);
}

/* With an intent, the compiler refuses a constant for a result. The literal 0 leaves an optional one out. */
static void write_f77_dummy(FILE *out, const argument *a, const char *letter, bool described, bool binds_c) {
    const char *intent =
        strcmp(a->kind->attributes, ", intent(out)") == 0 && !a->optional ? ", INTENT(INOUT)" : "";
    if (described && a->kind->traits & DESCRIBED) {
        fprintf(out, "      TYPE(*), TARGET%s :: %s(..)\n", intent, letter);
    } else if (a->kind->traits & UNTYPED) {
        write_unchecked(out, letter);
        fprintf(out, "      %s, TARGET :: %s(*)\n", binds_c ? "INTEGER(C_INT)" : "INTEGER", letter);
    } else {
        fprintf(out, "      %s%s :: %s\n", binds_c ? "INTEGER(C_INT)" : a->kind->f77_type, intent, letter);
    }
}

/* No continuation line suits every source form and line length, so the dummy arguments are single letters.
 * A generic name leads to the entry point that takes descriptors, and the plain one stays for calls without
 * an interface. */
static void write_f77_interface(FILE *out, const line *l, const char *precision, bool described) {
    const argument *ordered[MAX_ARGUMENTS + 1];
    int count = fortran_arguments(l, false, ordered);
    const argument info = {.name = "info", .kind = find_kind("out")};
    if (!(l->marks & LAPACK && l->marks & VOID))
        ordered[count++] = &info;
    char name[2 * MAX_WORD];
    snprintf(name, sizeof name, "dla_%s%s", precision, l->name);
    fputs("!\n! CALL ", out);
    put_capitals(out, name);
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : "(", out);
        put_capitals(out, ordered[i]->name);
    }
    fputs(")\n      INTERFACE ", out);
    put_capitals(out, described ? name : "");
    fputs("\n      SUBROUTINE ", out);
    put_capitals(out, name);
    bool binds_c = described && l->traits & KEPT;
    fputs(binds_c ? "_D_(" : described ? "_D(" : "(", out);
    for (int i = 0; i < count; i++)
        if (ordered[i] == &info)
            fputs("INFO)", out);
        else
            fprintf(out, "%c%c", 'A' + i, i + 1 < count ? ',' : ')');
    fputs(binds_c ? " BIND(C)\n      USE ISO_C_BINDING, ONLY: C_INT\n" : "\n", out);
    for (int i = 0; i < count; i++) {
        char letter[] = {(char)('A' + i), '\0'};
        write_f77_dummy(out, ordered[i], ordered[i] == &info ? "INFO" : letter, described, binds_c);
    }
    fputs("      END SUBROUTINE\n      END INTERFACE\n", out);
}

/* Only a generic name may be declared EXTERNAL as well, as programs written for LAPACK do. */
static void write_f77(FILE *out, const library *all, bool has_descriptors) {
    static const char *const precisions[] = {"s", "d", "c", "z"};
    fputs("! dla's constants and calls, for fixed and free form. Generated from twins.txt.\n", out);
    EACH (constant, c, all->constants, all->constant_count)
        fprintf(out, "      INTEGER, PARAMETER :: %s = %ld\n", c->name, c->value);
    EACH (line, l, all->lines, all->line_count) {
        if (!(l->marks & (STRUCT | INTERNAL | LAPACK)))
            write_f77_interface(out, l, "", has_descriptors && has_described_entry(l, false));
        for (int i = 0; i < 4 && l->marks & LAPACK && has_descriptors; i++)
            if (has_precision(l, i))
                write_f77_interface(out, l, precisions[i], true);
    }
}

void write_include_file(FILE *out, const library *all) {
    write_f77(out, all, all->has_descriptors);
}

void write_plain_include_file(FILE *out, const library *all) {
    write_f77(out, all, false);
}

static void write_derived_type(FILE *out, const line *l) {
    fprintf(out, "\ntype, bind(c), public :: dla_%s\n", l->name);
    EACH (argument, a, l->arguments, l->count) {
        fputs("  ", out);
        expand(out, a->kind->module_type, a);
        expand(out, *a->detail ? " :: @ = dla_#(0)\n" : " :: @ = 0\n", a);
    }
    fputs("end type\n", out);
}

static void write_dummy(FILE *out, const argument *a, const number *n, int rank, bool described) {
    unsigned traits = a->kind->traits;
    bool optional = is_optional_in_module(a) || (described && traits & TOLD);
    described = described && traits & DESCRIBED;
    if (traits & UNCHECKED && !described)
        write_unchecked(out, a->name);
    const char *type = traits & COMPLEX        ? n[2].scalar
                       : traits & BY_TYPE      ? n->scalar
                       : traits & BY_PRECISION ? n->real
                       : traits & UNCHECKED    ? described ? "type(*)" : "integer(c_int)"
                                               : a->kind->module_type;
    const char *shape = described                       ? "(..)"
                        : traits & BY_RANK && rank == 2 ? "(1, *)"
                        : traits & (ARRAY | UNCHECKED)  ? "(*)"
                                                        : "";
    fputs("    ", out);
    expand(out, type, a);
    fprintf(out, "%s%s :: %s%s\n", a->kind->attributes, optional ? ", optional" : "", a->name, shape);
}

/* flang 19 does not take a derived type from a C function as C returns it, so a module procedure makes it. */
static bool returns_handle(const line *l) {
    return function_result(l) && strchr(function_result(l)->kind->module_type, '#');
}

static void write_specific(FILE *out, const line *l, const variant *v, bool described) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, true, ordered);
    const argument *result = function_result(l);
    bool binds_c = described && l->traits & KEPT;
    fprintf(out, "  %s dla_%s%s%s%s( &\n      ", result ? "function" : "subroutine", l->name, v->suffix,
            growth_suffix(l),
            binds_c     ? "_d_"
            : described ? "_d"
                        : "");
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%s", ordered[i]->name, i + 1 < count || !result ? ", " : "");
    if (result) {
        fprintf(out, ") result(%s) bind(c, name='dla_%s%s_')\n    import\n    ", result->name, l->name,
                v->suffix);
        expand(out, returns_handle(l) ? "integer(c_int)" : result->kind->module_type, result);
        fprintf(out, " :: %s\n", result->name);
    } else {
        fprintf(out, "info)%s\n    import\n    integer(c_int), intent(out), optional :: info\n",
                binds_c ? " bind(c)" : "");
    }
    for (int i = 0; i < count; i++)
        write_dummy(out, ordered[i], ordered[i] == scalar_of(l, 1) ? v->second : v->first, v->rank,
                    described);
    fprintf(out, "  end %s\n", result ? "function" : "subroutine");
}

static void write_generic(FILE *out, const line *l, bool described) {
    variant variants[MAX_VARIANTS];
    int count = variants_of(l, described, variants);
    fprintf(out, "\n%s :: dla_%s\ninterface dla_%s\n", l->marks & INTERNAL ? "private" : "public", l->name,
            l->name);
    if (returns_handle(l))
        fprintf(out, "  module procedure typed_%s\nend interface\ninterface\n", l->name);
    EACH (variant, v, variants, count)
        write_specific(out, l, v, described);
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
        if (!(l->marks & (STRUCT | F77 | LAPACK)))
            write_generic(out, l, all->has_descriptors && has_described_entry(l, true));
}

/* These have at most one argument. */
void write_module_procedures(FILE *out, const library *all) {
    EACH (line, l, all->lines, all->line_count) {
        if (!returns_handle(l))
            continue;
        const char *given = l->count > 1 ? l->arguments->name : "";
        fprintf(out, "function typed_%s(%s) result(found)\n", l->name, given);
        expand(out, *given ? "    type(dla_#), intent(in) :: @\n" : "", l->arguments);
        fprintf(out, "    type(dla_%s) :: found\n", function_result(l)->detail);
        fprintf(out, "    found%%handle = dla_%s_f08(%s)\nend function\n", l->name, given);
    }
}
