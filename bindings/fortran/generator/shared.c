/* What the C and the Fortran that are written must agree on. */
#include "generator.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

enum { INTEGER_NUMBER = 4 };
static const number numbers[] = {{"s", "DLA_F32", "real(c_float)", "real(c_float)"},
                                 {"d", "DLA_F64", "real(c_double)", "real(c_double)"},
                                 {"c", "DLA_C64", "complex(c_float)", "real(c_float)"},
                                 {"z", "DLA_C128", "complex(c_double)", "real(c_double)"},
                                 {"i", "DLA_I32", "integer(c_int)", "integer(c_int)"}};

const argument *scalar_of(const line *l, int which) {
    EACH (argument, a, l->arguments, l->count)
        if (a->kind->traits & (BY_TYPE | BY_PRECISION) && !(a->kind->traits & ARRAY) && which-- == 0)
            return a;
    return NULL;
}

static bool may_be(const argument *a, int type) {
    return type == INTEGER_NUMBER ? strstr(a->kind->attributes, "(in)") != NULL
                                  : type < 2 || a->kind->traits & BY_TYPE;
}

/* One letter names a pair of one type, or a complex scalar with a real one that cannot be complex. */
static variant for_scalars(const line *l, int first, int second) {
    variant v = {.first = &numbers[first], .second = &numbers[second]};
    int wider = first > second ? first : second;
    const argument *narrower = scalar_of(l, first > second);
    bool alike =
        first == second || (abs(first - second) == 2 && wider != INTEGER_NUMBER && !may_be(narrower, wider));
    snprintf(v.suffix, sizeof v.suffix, "_f08%s%s", numbers[alike ? wider : first].letter,
             alike ? "" : v.second->letter);
    return v;
}

static int scalar_variants(const line *l, variant *variants) {
    int count = 0;
    for (int first = 0; first <= INTEGER_NUMBER; first++)
        for (int second = 0; second <= INTEGER_NUMBER; second++)
            if (may_be(scalar_of(l, 0), first) &&
                (scalar_of(l, 1) ? may_be(scalar_of(l, 1), second) : second == first))
                variants[count++] = for_scalars(l, first, second);
    return count;
}

int variants_of(const line *l, bool described, variant variants[MAX_VARIANTS]) {
    static const number none = {"", "DLA_DEFAULT_TYPE", NULL, NULL};
    if (l->marks & F77)
        return 0;
    if (scalar_of(l, 0))
        return scalar_variants(l, variants);
    int count = l->traits & BY_RANK && !described ? 8
                : l->traits & BY_TYPE             ? 4
                : l->traits & BY_PRECISION        ? 2
                                                  : 1;
    for (int i = 0; i < count; i++) {
        const number *type = count == 1 ? &none : &numbers[i % 4];
        variants[i] = (variant){.first = type, .second = type, .rank = 1 + i / 4};
        snprintf(variants[i].suffix, sizeof variants[i].suffix, "_f08%s%s", type->letter, i < 4 ? "" : "2");
    }
    return count;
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
