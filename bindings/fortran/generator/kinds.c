/* The kinds of argument. twin.h declares the conversions that they call. */
#include "generator.h"

#include <string.h>

#define INTEGER F77_INTEGER, "integer(c_int)"
#define LONG "INTEGER(SELECTED_INT_KIND(18))", "integer(c_int64_t)"
#define DOUBLE "REAL(SELECTED_REAL_KIND(15))", "real(c_double)"
#define TEXT "CHARACTER(*)", "character(*)"
#define DERIVED F77_INTEGER, "type(dla_#)"
#define EXTERNAL "EXTERNAL", "external"
#define FROM_TRAITS NULL, NULL
#define IN ", intent(in)"
#define OUT ", intent(out)"
#define NUMBER (LATE | UNTYPED | DESCRIBED)
#define LIST (ARRAY | UNTYPED | DESCRIBED)
#define ENTRIES (LIST | BY_TYPE | BY_RANK)
#define ANY (LIST | UNCHECKED)
#define INTEGERS NULL, "integer(c_int)"
#define TARGET ", target"
#define INOUT ", intent(inout)"

/* clang-format off */
static const kind kinds[] = {
    {"null", 0, FROM_TRAITS, "", NULL, "", "NULL", ""},

    /* Numbers that belong to no matrix. Indices count from 1 in Fortran. */
    {"int", 0, INTEGER, IN, "const int *", "int @ = *f_@;", "@", ""},
    {"index", 0, INTEGER, IN, "const int *", "int @ = dlaf_index(*f_@);", "@", ""},
    /* The detail names their array. */
    {"leading", TOLD, INTEGER, IN, "const int *", "int @ = dlaf_leading_dimension(&t, f_@, f_#);", "@", ""},
    {"columns", TOLD, INTEGER, IN, "const int *", "int @ = dlaf_column_count(&t, f_@, f_#);", "@", ""},
    {"long", 0, LONG, IN, "const int64_t *", "", "*f_@", ""},
    {"double", 0, DOUBLE, IN, "const double *", "", "*f_@", ""},
    {"out", 0, INTEGER, OUT, "int *", "# @ = 0;", "&@", "dlaf_put_integer(&t, f_@, @, ~);"},
    {"index_out", 0, INTEGER, OUT, "int *", "int64_t @ = -1;", "&@", "dlaf_put_integer(&t, f_@, @ + 1, ~);"},
    {"long_out", 0, LONG, OUT, "int64_t *", "int64_t @ = 0;", "&@", "*f_@ = @;"},
    {"double_out", 0, DOUBLE, OUT, "double *", "double @ = 0;", "&@", "*f_@ = @;"},

    /* Numbers of the matrix's type, or of its precision. */
    {"scalar", NUMBER | BY_TYPE, FROM_TRAITS, IN, "const void *", "dla_scalar @ = dlaf_scalar(&t, \"@\", f_@);", "@", ""},
    {"real", NUMBER | BY_PRECISION, FROM_TRAITS, IN, "const void *", "double @ = dlaf_real(&t, \"@\", f_@);", "@", ""},
    /* The detail names a yardstick. */
    {"scalar_out", NUMBER | BY_TYPE, FROM_TRAITS, OUT, "void *",
     "dla_scalar @ = 0; variable @_place = dlaf_variable(&t, \"@\", f_@, false, ~);", "&@",
     "dlaf_put_scalar(&t, @_place, @, AGAINST_^);"},
    {"real_out", NUMBER | BY_PRECISION, FROM_TRAITS, OUT, "void *",
     "double @ = 0; variable @_place = dlaf_variable(&t, \"@\", f_@, true, ~);", "&@",
     "dlaf_put_scalar(&t, @_place, @, AGAINST_ITSELF);"},

    /* Arrays. The detail is how many elements the function touches. */
    {"reals", LIST | BY_PRECISION, FROM_TRAITS, IN, "const void *", "double *@ = dlaf_reals(&t, \"@\", f_@, #);", "@", ""},
    {"reals_out", LIST | BY_PRECISION, FROM_TRAITS, INOUT, "void *",
     "double *@ = dlaf_room_for_reals(&t, \"@\", f_@, #);", "@", "dlaf_put_reals(&t, f_@, @);"},
    {"scalars_out", LIST | BY_PRECISION | COMPLEX, FROM_TRAITS, INOUT, "void *",
     "dla_scalar *@ = dlaf_room_for_scalars(&t, \"@\", f_@, #);", "@", "dlaf_put_scalars(&t, f_@, @);"},
    {"spare_reals_out", LIST | BY_PRECISION | OMISSIBLE, FROM_TRAITS, INOUT, "void *",
     "double *@ = dlaf_is_left_out(&t, f_@) ? NULL : dlaf_room_for_reals(&t, \"@\", f_@, #);", "@",
     "dlaf_put_reals(&t, f_@, @);"},
    {"array", ENTRIES, FROM_TRAITS, TARGET, "void *", "void *@ = dlaf_array(&t, \"@\", f_@, #, false);", "@", ""},
    {"array_out", ENTRIES, FROM_TRAITS, TARGET, "void *", "void *@ = dlaf_array(&t, \"@\", f_@, #, true);", "@", ""},
    {"any", ANY, FROM_TRAITS, TARGET, "void *", "void *@ = f_@ ? dlaf_array(&t, \"@\", f_@, #, false) : NULL;", "@", ""},
    {"any_out", ANY, FROM_TRAITS, TARGET, "void *",
     "void *@ = dlaf_unless_literal(&t, f_@) ? dlaf_array(&t, \"@\", f_@, #, true) : NULL;", "@", ""},
    /* `count` elements of `type`. The detail says whether they are written. */
    {"storage", ANY, FROM_TRAITS, TARGET, "void *", "void *@ = dlaf_storage(&t, \"@\", f_@, type, count, #);", "@", ""},
    {"ints", LIST, INTEGERS, "", "void *", "int *@ = dlaf_ints(&t, \"@\", f_@, #, false);", "@", ""},
    {"ints_out", LIST, INTEGERS, "", "void *",
     "int *@ = dlaf_ints(&t, \"@\", dlaf_unless_literal(&t, f_@), #, true);", "@", ""},
    {"indices", LIST, INTEGERS, IN, "const void *",
     "int64_t @_few[FEW_INDICES], *@ = dlaf_indices(&t, \"@\", t.passing, f_@, #, @_few);", "@", ""},
    /* For a local call that would take NULL as a request. */
    {"local_indices", LIST, INTEGERS, IN, "const void *",
     "int64_t @_few[FEW_INDICES], *@ = dlaf_indices(&t, \"@\", t.passing, f_@, #, @_few); t.abandoned |= !@;", "@", ""},
    /* The same beside a kept array: under BIND(C), gfortran fails to describe a vector subscript. */
    {"plain_indices", ARRAY | UNTYPED, INTEGERS, IN, "const void *",
     "int64_t @_few[FEW_INDICES], *@ = dlaf_indices(&t, \"@\", BY_ADDRESS, f_@, #, @_few); t.abandoned |= !@;", "@", ""},
    {"indices_out", LIST, INTEGERS, INOUT, "void *", "int64_t *@ = dlaf_temporary(&t, #, sizeof *@);", "@",
     "dlaf_put_indices(&t, \"@\", f_@, @, #);"},

    /* Arrays that outlive the call. Without TARGET, a compiler assumes that dla does not keep their addresses. */
    {"wrapped", ANY | KEPT, FROM_TRAITS, TARGET, "void *",
     "void *@ = dlaf_kept(&t, \"@\", f_@, type, dlaf_part(grid, rows, cols, layout), &ld);", "@", ""},
    {"wrapped_scalapack", ANY | KEPT, FROM_TRAITS, TARGET, "void *",
     "void *@ = descriptor ? dlaf_kept(&t, \"@\", f_@, type, dlaf_described_part(grid, descriptor), "
     "descriptor + DESC_LLD) : NULL;", "@", ""},
    {"awaited", ENTRIES | KEPT, FROM_TRAITS, TARGET, "void *",
     "void *@ = dlaf_awaited(&t, \"@\", f_@, a, (shape){rows, cols}, &ld);", "@", ""},
    {"declared", ANY | KEPT, FROM_TRAITS, TARGET, "void *", "", "f_@", ""},

    {"text", STRING, TEXT, IN, "const char *", "char *@ = dlaf_text(&t, f_@, @_length, ~);", "@", ""},
    {"text_out", STRING, TEXT, OUT, "char *", "const char *@ = NULL;", "&@", "dlaf_put_text(f_@, @_length, @);"},

    /* Handles. "grid", "matrix", "vector" and "factors" are short for handle(grid) and so on. */
    {"handle", 0, DERIVED, IN, "const int *", "dla_# *@ = dlaf_object(&t, \"@\", HANDLE_^, f_@, ~);", "@", ""},
    {"new", 0, DERIVED, OUT, "int *", "dla_# *@ = NULL;", "&@", "*f_@ = dlaf_adopt(&t, HANDLE_^, @);"},
    {"lent", 0, DERIVED, OUT, "int *", "const dla_# *@ = NULL;", "&@", "*f_@ = dlaf_borrow(&t, HANDLE_^, @, t.lender);"},
    {"spawned", 0, DERIVED, OUT, "int *", "dla_# *@ = NULL;", "&@", "*f_@ = dlaf_borrow(&t, HANDLE_^, @, 0);"},
    {"gone", 0, DERIVED, INOUT, "int *", "dla_# *@ = dlaf_surrender(&t, \"@\", HANDLE_^, f_@);", "@", ""},
    {"released", 0, DERIVED, INOUT, "int *",
     "dla_# *@ = dlaf_object(&t, \"@\", HANDLE_^, f_@, false);", "@", "dlaf_retire(&t, f_@);"},
    {"index_vector", LATE, F77_INTEGER, "type(dla_vector)", IN, "const int *",
     "dla_vector *@ = dlaf_index_vector(&t, \"@\", f_@);", "@", ""},
    {"comm", 0, INTEGER, IN, "const int *", "", "dlaf_communicator(&t, *f_@)", ""},
    {"comm_out", 0, INTEGER, OUT, "int *", "MPI_Comm @ = MPI_COMM_NULL;", "&@", "*f_@ = dlaf_communicator_handle(@);"},

    /* Structs: handles in Fortran 77, and derived types in the module. */
    {"reads", LATE, DERIVED, IN, "void *",
     "dla_# @_struct = {0}; const dla_# *@ = dlaf_read_struct(&t, \"@\", STRUCT_^, f_@, &@_struct, @_struct.reserved);",
     "@", ""},
    {"fills", 0, DERIVED, INOUT, "void *",
     "dla_# @_struct = {0}; dla_# *@ = dlaf_load_struct(&t, \"@\", STRUCT_^, f_@, &@_struct, ~);", "@",
     "dlaf_store_struct(&t, STRUCT_^, f_@, @);"},
    {"new_record", 0, INTEGER, OUT, "int *", "record_values *@ = NULL;", "&@", "*f_@ = dlaf_adopt(&t, HANDLE_^, @);"},
    {"gone_record", 0, INTEGER, INOUT, "int *", "record_values *@ = dlaf_surrender(&t, \"@\", HANDLE_^, f_@);", "@", ""},

    /* Subroutines. dlaf_call_#() passes a callback's arguments on. */
    {"procedure", 0, EXTERNAL, "", "procedure ", "", "f_@", ""},
    {"callback", 0, EXTERNAL, "", "procedure ", "t.callback = f_@;", "dlaf_call_#", ""},
    {"context", UNTYPED | UNCHECKED, FROM_TRAITS, TARGET, "void *", "t.context = f_@;", "&t", ""},
    {"kept_context", ANY, FROM_TRAITS, TARGET, "void *", "void *@ = dlaf_kept_whole(&t, \"@\", f_@);", "@", ""},
};
/* clang-format on */

const kind *find_kind(const char *name) {
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    give_up("no such kind of argument", name);
}
