/* docs/fortran-calls.md. */
#include "generator.h"

static void write_f77_call(FILE *out, const line *l) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, false, ordered);
    bool has_info = !(l->marks & LAPACK && l->marks & VOID);
    fputs("`", out);
    for (int i = 0; i < count; i++) {
        put_capitals(out, ordered[i]->name);
        fputs(i + 1 < count || has_info ? ", " : "", out);
    }
    fputs(has_info ? "INFO` |" : "` |", out);
}

static void write_module_call(FILE *out, const line *l) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, true, ordered);
    const argument *result = function_result(l);
    fprintf(out, result ? " `%s = (" : " `", result ? result->name : "");
    for (int i = 0; i < count; i++) {
        bool optional = is_optional_in_module(ordered[i]) || ordered[i]->kind->traits & TOLD;
        expand(out, optional ? "[@]" : "@", ordered[i]);
        fputs(i + 1 < count || !result ? ", " : "", out);
    }
    fputs(result ? ")` |" : "[info]` |", out);
}

void write_manual(FILE *out, const library *all) {
    fputs("<!-- Generated from bindings/fortran/twins.txt. -->\n# Fortran's argument lists\n\n"
          "[Fortran](fortran.md) has the types, and the C function of the same name the meaning. Brackets "
          "mark an\n"
          "optional argument, and `=` a function's result.\n\n| Call | Fortran 77 | The module "
          "|\n|---|---|---|\n",
          out);
    EACH (line, l, all->lines, all->line_count)
        if (!(l->marks & (STRUCT | INTERNAL | LAPACK))) {
            fprintf(out, "| `dla_%s` | ", l->name);
            write_f77_call(out, l);
            if (l->marks & F77)
                fputs(" |", out);
            else
                write_module_call(out, l);
            fputs("\n", out);
        }
    fputs("\nThe module's `dla_matrix_local` takes `a, local, [info]` or `a, address, rows, cols, ld, "
          "[info]`.\n\n"
          "## LAPACK's\n\n| Call | x | Arguments |\n|---|---|---|\n",
          out);
    EACH (line, l, all->lines, all->line_count)
        if (l->marks & LAPACK) {
            fputs("| `DLA_x", out);
            put_capitals(out, l->name);
            fprintf(out, "` | %s | ",
                    !has_precision(l, 0)   ? "C, Z"
                    : !has_precision(l, 2) ? "S, D"
                                           : "S, D, C, Z");
            write_f77_call(out, l);
            fputs("\n", out);
        }
}
