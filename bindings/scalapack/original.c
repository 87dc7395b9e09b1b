#include "original.h"

#include "routines.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The longest list of arguments, p?hegvx's, and the hidden lengths of Fortran's strings. */
enum { MAX_WORDS = 40 };

#define TEN_TIMES(x) x, x, x, x, x, x, x, x, x, x
#define TEN_FROM(w, i)                                                                                       \
    (w)[i], (w)[(i) + 1], (w)[(i) + 2], (w)[(i) + 3], (w)[(i) + 4], (w)[(i) + 5], (w)[(i) + 6],              \
        (w)[(i) + 7], (w)[(i) + 8], (w)[(i) + 9]
typedef void fortran_routine(TEN_TIMES(uintptr_t), TEN_TIMES(uintptr_t), TEN_TIMES(uintptr_t),
                             TEN_TIMES(uintptr_t));

void give_up(const char *reason, const char *detail) {
    fprintf(stderr, "dla-scalapack: %s: %s\n", reason, detail);
    exit(EXIT_FAILURE);
}

/* Words beyond the pointers are 1, the length of each string; a routine ignores those that it has no use for.
 */
void call_fortran(void *address, const void *arguments, size_t size) {
    uintptr_t words[MAX_WORDS];
    memcpy(words, arguments, size);
    int count = 0;
    for (size_t i = 0; i < size / sizeof *words; i++)
        if (words[i] != (uintptr_t)ABSENT)
            words[count++] = words[i];
    while (count < MAX_WORDS)
        words[count++] = 1;
    fortran_routine *original;
    memcpy(&original, &address, sizeof original);
    original(TEN_FROM(words, 0), TEN_FROM(words, 10), TEN_FROM(words, 20), TEN_FROM(words, 30));
}
