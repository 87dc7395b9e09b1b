/* Reads twins.txt and the public headers, and writes the C wrappers, dla.inc, the module's interfaces
 * and the manual's list of calls. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

enum { MAX_WORD = 64, MAX_ARGUMENTS = 16, MAX_LINES = 512, MAX_VARIANTS = 25 };

/* With its kind spelt out, so that a program whose INTEGERs have 64 bits does not compile. */
#define F77_INTEGER "INTEGER(SELECTED_INT_KIND(9))"

enum trait {
    LATE = 1,        /* converted after the handles and integers, on which it depends */
    ARRAY = 2,       /* converted last, when its size is known */
    UNTYPED = 4,     /* takes any type and rank in dla.inc */
    UNCHECKED = 128, /* in the module as well */
    BY_PRECISION = 8,
    BY_TYPE = 16,
    BY_RANK = 32,
    STRING = 64, /* has a hidden length */
    DESCRIBED =
        256, /* passed by descriptor where the compiler allows: in dla.inc, and an ARRAY in the module too */
    COMPLEX = 1024,   /* with BY_PRECISION: the complex type of that precision */
    OMISSIBLE = 2048, /* with BY_PRECISION: other arguments tell the precision */
    TOLD = 4096,      /* by an array's descriptor, so that it is optional in the module */
    KEPT = 512        /* outlives the call. Only under BIND(C) does gfortran never pass a copy. */
};

/* How one kind of argument crosses from Fortran to C. In the templates, @ is the argument's name, # what
 * stands in parentheses after the kind, ^ the same in capitals, and ~ whether the argument is optional. */
typedef struct kind {
    const char *name;
    unsigned traits;
    const char *f77_type, *module_type; /* NULL if the traits decide it */
    const char *attributes;             /* in the module */
    const char *c_type;                 /* of f_@, which Fortran passes; NULL if it passes nothing */
    const char *before, *passed, *after;
} kind;

typedef struct argument {
    char name[MAX_WORD], detail[MAX_WORD];
    const kind *kind;
    bool optional, is_result;
} argument;

enum mark {
    VOID = 1,
    MPI = 2,
    OWN = 4,
    F77 = 8,
    INTERNAL = 16,
    LAYOUT = 32,
    OPTIONS = 64,
    REPORT = 128,
    LAPACK = 256,
    GROWN = 512,
    REAL_ONLY = 1024,
    COMPLEX_ONLY = 2048
};
enum { STRUCT = LAYOUT | OPTIONS | REPORT };

/* A function and its arguments, or a struct and its fields. */
typedef struct line {
    char name[MAX_WORD];
    unsigned marks, traits;
    int count;
    argument arguments[MAX_ARGUMENTS];
} line;

typedef struct constant {
    char name[MAX_WORD];
    long value;
} constant;

typedef struct library {
    bool has_descriptors;
    int line_count, constant_count;
    line lines[MAX_LINES];
    constant constants[MAX_LINES];
} library;

/* The real types stand two places before their complex ones. */
typedef struct number {
    const char *letter, *dla_type, *scalar, *real;
} number;

/* One specific procedure of a generic name in the module. */
typedef struct variant {
    char suffix[sizeof "_f08sd"];
    const number *first, *second; /* the latter for its second scalar alone */
    int rank;
} variant;

#define EACH(type, item, array, count)                                                                       \
    for (const type *(item) = (array); (item) < (array) + (count); (item)++)

_Noreturn void give_up(const char *problem, const char *subject);
const kind *find_kind(const char *name);
void read_list(library *all, FILE *file);
void read_constants(library *all, FILE *header);

void put_capitals(FILE *out, const char *text);
void expand(FILE *out, const char *template, const argument *a);
int variants_of(const line *l, bool described, variant variants[MAX_VARIANTS]);

/* The line's first or second scalar of a matrix's type or precision, or NULL. */
const argument *scalar_of(const line *l, int which);

/* Whether a line with the mark "lapack:" has precision 0 to 3. */
static inline bool has_precision(const line *l, int precision) {
    return !(l->marks & (precision < 2 ? COMPLEX_ONLY : REAL_ONLY));
}

/* Whether a twin has a second entry point, which takes descriptors and whose name ends in "_d_". */
bool has_described_entry(const line *l, bool in_module);

/* What follows a variant's suffix in the module. */
static inline const char *growth_suffix(const line *l) {
    return l->marks & GROWN ? "g" : "";
}

/* Numbers tell a generic name's procedures apart, so most are never optional there. */
bool is_optional_in_module(const argument *a);

/* The result of a twin that the module offers as a function, or NULL. */
const argument *function_result(const line *l);

/* The arguments that Fortran passes, without INFO. The module has the optional ones last. */
int fortran_arguments(const line *l, bool in_module, const argument **ordered);

void write_structs(FILE *out, const library *all);
void write_twins(FILE *out, const library *all);
void write_mpi_twins(FILE *out, const library *all);
void write_include_file(FILE *out, const library *all);
void write_plain_include_file(FILE *out, const library *all);
void write_module(FILE *out, const library *all);
void write_module_procedures(FILE *out, const library *all);
void write_manual(FILE *out, const library *all);
