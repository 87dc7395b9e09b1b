/* What the C and the Fortran that are written must agree on. */
#include "generator.h"

#include <ctype.h>
#include <stdlib.h>

void give_up(const char *problem, const char *subject) {
    fprintf(stderr, "twins: %s: %s\n", problem, subject);
    exit(EXIT_FAILURE);
}

void put_capitals(FILE *out, const char *text) {
    for (; *text; text++)
        fputc(toupper((unsigned char)*text), out);
}

void expand(FILE *out, const char *template, const argument *a) {
    for (const char *c = template; *c; c++)
        if (*c == '@')
            fputs(a->name, out);
        else if (*c == '#')
            fputs(a->detail, out);
        else if (*c == '^')
            put_capitals(out, a->detail);
        else if (*c == '~')
            fputs(a->optional ? "true" : "false", out);
        else
            fputc(*c, out);
}

int variants_of(const line *l, bool described, const variant **variants) {
    static const variant plain = {"_f08", "DLA_DEFAULT_TYPE", NULL, NULL, 0};
    static const variant typed[] = {{"_f08s", "DLA_F32", "real(c_float)", "real(c_float)", 1},
                                    {"_f08d", "DLA_F64", "real(c_double)", "real(c_double)", 1},
                                    {"_f08c", "DLA_C64", "complex(c_float)", "real(c_float)", 1},
                                    {"_f08z", "DLA_C128", "complex(c_double)", "real(c_double)", 1},
                                    {"_f08s2", "DLA_F32", "real(c_float)", "real(c_float)", 2},
                                    {"_f08d2", "DLA_F64", "real(c_double)", "real(c_double)", 2},
                                    {"_f08c2", "DLA_C64", "complex(c_float)", "real(c_float)", 2},
                                    {"_f08z2", "DLA_C128", "complex(c_double)", "real(c_double)", 2}};
    *variants = l->traits & (BY_TYPE | BY_PRECISION) ? typed : &plain;
    if (l->marks & F77)
        return 0;
    return l->traits & BY_RANK && !described ? 8 : l->traits & BY_TYPE ? 4 : l->traits & BY_PRECISION ? 2 : 1;
}

bool has_described_entry(const line *l, bool in_module) {
    return l->traits & DESCRIBED && (!in_module || l->traits & ARRAY);
}

bool is_optional_in_module(const argument *a) {
    return a->optional && (!(a->kind->traits & (BY_TYPE | BY_PRECISION)) || a->kind->traits & OMISSIBLE);
}

const argument *function_result(const line *l) {
    bool has_result = l->count > 0 && l->arguments[l->count - 1].is_result;
    return has_result && !(l->traits & STRING) ? &l->arguments[l->count - 1] : NULL;
}

int fortran_arguments(const line *l, bool in_module, const argument **ordered) {
    int count = 0;
    for (int last = 0; last <= 1; last++)
        EACH (argument, a, l->arguments, l->count)
            if (a->kind->c_type && (in_module && is_optional_in_module(a)) == last &&
                !(in_module && a == function_result(l)))
                ordered[count++] = a;
    return count;
}
