/* The arrays that DLA_DISTRIBUTE has declared. */
#pragma once

#include "twin.h"

typedef struct declaration {
    dla_matrix *matrix; /* wraps the array; NULL if the address lies in none */
    uintptr_t start, end;
    int ld;
} declaration;

/* The declaration of the array that begins at the address, or else of one that holds it. */
declaration dlaf_declaration_at(const void *address);

/* dla_world(), after starting the library until the program ends if the program has not. */
dla_grid *dlaf_running_world(twin *t);
