/* Each twin is one static function that converts and calls, and a small entry point for each Fortran name. */
#include "generator.h"

#include <string.h>

static const char notice[] = "/* Generated from twins.txt. */\n";

void write_structs(FILE *out, const library *all) {
    fprintf(out, "%s#pragma once\n\nenum {\n", notice);
    EACH (line, l, all->lines, all->line_count)
        if (l->marks & STRUCT) {
            fputs("    STRUCT_", out);
            put_capitals(out, l->name);
            fputs(",\n", out);
        }
    fputs("};\n", out);
}

/* The C side of the module's derived type. */
static void write_mirror(FILE *out, const line *l) {
    fprintf(out, "\nstruct mirror_%s {\n", l->name);
    EACH (argument, a, l->arguments, l->count) {
        const char *type = a->kind->c_type + strlen("const ");
        fprintf(out, "    %.*s %s;\n", (int)strcspn(type, " "), type, a->name);
    }
    fputs("};\n", out);
}

static void write_fields(FILE *out, const line *l) {
    const char *holder = l->marks & LAYOUT ? "LAYOUT" : l->marks & OPTIONS ? "OPTIONS" : "REPORT";
    EACH (argument, a, l->arguments, l->count) {
        fprintf(out, "    {\"%s\", HANDLE_%s, STRUCT_", a->name, holder);
        put_capitals(out, l->name);
        fputs(", FIELD_", out);
        put_capitals(out, a->kind->name);
        fprintf(out, ", offsetof(struct mirror_%s, %s),\n", l->name, a->name);
        fprintf(out, "     offsetof(dla_%s, %s), sizeof (dla_%s){0}.%s, %d, ", l->name, a->name, l->name,
                a->name, a->optional);
        expand(out, *a->detail ? "HANDLE_^},\n" : "0},\n", a);
    }
}

/* With `declare` a parameter list, else the arguments of a call. Hidden lengths come last. */
static void write_list(FILE *out, const line *l, bool in_module, bool declare) {
    const argument *ordered[MAX_ARGUMENTS];
    int count = fortran_arguments(l, in_module, ordered);
    bool has_info = !(in_module && function_result(l));
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%sf_%s", i ? ", " : "", declare ? ordered[i]->kind->c_type : "", ordered[i]->name);
    if (has_info)
        fprintf(out, "%s%sinfo", count ? ", " : "", declare ? "int *" : "");
    else if (count == 0)
        fputs("void", out);
    for (int i = 0; i < count; i++)
        if (ordered[i]->kind->traits & STRING)
            fprintf(out, ", %s%s_length", declare ? "size_t " : "", ordered[i]->name);
}

static void write_statement(FILE *out, const char *template, const argument *a) {
    if (!*template)
        return;
    fputs("    ", out);
    expand(out, template, a);
    fputs("\n", out);
}

static void write_call(FILE *out, const line *l) {
    const argument *last = l->count ? &l->arguments[l->count - 1] : NULL;
    bool has_result = last && last->is_result;
    bool has_status = !has_result && !(l->marks & VOID);
    fputs("    if (dlaf_proceed(&t))\n        ", out);
    if (has_result)
        fprintf(out, "%s = ", last->name);
    fprintf(out, l->marks & OWN ? "%sdlaf_%s(&t" : "%sdla_%s(", has_status ? "dlaf_note(&t, " : "", l->name);
    EACH (argument, a, l->arguments, l->count - has_result) {
        fputs(a > l->arguments || l->marks & OWN ? ", " : "", out);
        expand(out, a->kind->passed, a);
    }
    fputs(has_status ? "));\n" : ");\n", out);
}

static void write_body(FILE *out, const line *l) {
    fprintf(
        out,
        "\n__attribute__((noinline)) static void twin_%s(int caller, %sbool first_fields, passing passed, ",
        l->name, scalar_of(l, 1) ? "int second, " : "");
    write_list(out, l, false, true);
    fprintf(out,
            ") {\n    twin t = {.name = \"dla_%s\", .caller = caller, .first_fields = first_fields, .passing "
            "= passed};\n",
            l->name);
    for (unsigned turn = 0; turn <= ARRAY; turn++)
        EACH (argument, a, l->arguments, l->count)
            if ((a->kind->traits & (LATE | ARRAY)) == turn) {
                write_statement(out, a == scalar_of(l, 1) ? "t.caller = second;" : "", a);
                write_statement(out, a->kind->before, a);
            }
    write_call(out, l);
    EACH (argument, a, l->arguments, l->count)
        write_statement(out, a->kind->after, a);
    fputs("    dlaf_end(&t, info);\n}\n", out);
}

/* Without a variant, the caller is Fortran 77. */
static void write_forwarding(FILE *out, const line *l, const variant *v, bool first_fields, bool described) {
    const char *how = !described ? "BY_ADDRESS" : l->traits & KEPT ? "BY_C_DESCRIPTOR" : "BY_DESCRIPTOR";
    fprintf(out, "    twin_%s(%s, ", l->name, v ? v->first->dla_type : "FROM_F77");
    if (scalar_of(l, 1))
        fprintf(out, "%s, ", v ? v->second->dla_type : "FROM_F77");
    fprintf(out, "%d, %s, ", first_fields, how);
    write_list(out, l, false, false);
    fputs(");\n", out);
}

static void write_subroutine(FILE *out, const line *l, const char *suffix, const variant *v,
                             bool first_fields, bool described) {
    if (described) {
        fprintf(out, "FORTRAN_ENTRY void dla_%s%s_d_(", l->name, suffix);
    } else {
        fprintf(out, "FORTRAN_ENTRY void FORTRAN_NAME(dla_%s%s, DLA_", l->name, suffix);
        put_capitals(out, l->name);
        put_capitals(out, suffix);
        fputs(")(", out);
    }
    write_list(out, l, *suffix, true);
    fputs(") {\n", out);
    write_forwarding(out, l, v, first_fields, described);
    fputs("}\n", out);
}

/* These are BIND(C) in the module. Like the C queries, they have no status. */
static void write_function(FILE *out, const line *l, const argument *result, const variant *v) {
    const char *type = strstr(result->kind->c_type, "double") ? "double" : "int";
    fprintf(out, "FORTRAN_ENTRY %s dla_%s%s_(", type, l->name, v->suffix);
    write_list(out, l, true, true);
    fprintf(out, ") {\n    %s result;\n    %sf_%s = &result;\n    int *info = &(int){0};\n", type,
            result->kind->c_type, result->name);
    write_forwarding(out, l, v, false, false);
    fputs("    return result;\n}\n", out);
}

static void write_entries(FILE *out, const line *l, bool described) {
    if (!(l->marks & INTERNAL) && (!described || has_described_entry(l, false)))
        write_subroutine(out, l, "", NULL, false, described);
    variant variants[MAX_VARIANTS];
    int count = !described || has_described_entry(l, true) ? variants_of(l, described, variants) : 0;
    for (int i = 0; i < count; i++)
        if (function_result(l))
            write_function(out, l, function_result(l), &variants[i]);
        else
            write_subroutine(out, l, variants[i].suffix, &variants[i], l->marks & GROWN, described);
    for (int i = 0; i < count && l->marks & GROWN; i++) {
        char suffix[MAX_WORD];
        snprintf(suffix, sizeof suffix, "%.*s%s", (int)sizeof variants->suffix, variants[i].suffix,
                 growth_suffix(l));
        write_subroutine(out, l, suffix, &variants[i], false, described);
    }
}

static void write_functions(FILE *out, const library *all, unsigned backend) {
    EACH (line, l, all->lines, all->line_count)
        if ((l->marks & (STRUCT | MPI | LAPACK)) == backend) {
            write_body(out, l);
            write_entries(out, l, false);
            write_entries(out, l, true);
        }
}

void write_twins(FILE *out, const library *all) {
    fprintf(out, "%s#include \"entry.h\"\n#include \"own.h\"\n#include \"structs.h\"\n", notice);
    EACH (constant, c, all->constants, all->constant_count)
        fprintf(out, "_Static_assert(%s == %ld, \"a constant must be a plain number\");\n", c->name,
                c->value);
    EACH (line, l, all->lines, all->line_count)
        if (l->marks & STRUCT)
            write_mirror(out, l);
    fputs("\nconst field dlaf_fields[] = {\n", out);
    EACH (line, l, all->lines, all->line_count)
        if (l->marks & STRUCT)
            write_fields(out, l);
    fputs("};\nconst int dlaf_field_count = sizeof dlaf_fields / sizeof *dlaf_fields;\n", out);
    write_functions(out, all, 0);
}

void write_mpi_twins(FILE *out, const library *all) {
    fprintf(out, "%s#include \"communicator.h\"\n#include \"entry.h\"\n", notice);
    write_functions(out, all, MPI);
}
