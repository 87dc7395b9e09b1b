/* Tells an input's format from its first bytes. */
#pragma once

#include "formats/format.h"

/* Takes nothing out of a pipe. What cannot be looked at is left to the library, which says why. Sets
 * f->array.is_flat for a .npy file, since the library does not tell. */
format_kind sniff(array_file *f);

bool is_regular_file(const char *path);
