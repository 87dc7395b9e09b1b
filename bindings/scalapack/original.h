/* Calling ScaLAPACK itself. Both the front and the engine do. */
#pragma once

#include <stddef.h>

/* Prints the reason and ends the process. */
_Noreturn void give_up(const char *reason, const char *detail);

/* `arguments` is a struct or array of pointers, and `size` its bytes. */
void call_fortran(void *address, const void *arguments, size_t size);
