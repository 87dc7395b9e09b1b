/* Which array of an archive is meant. */
#pragma once

#include "formats/format.h"

/* For a codec's list. */
void note_name(array_file *f, const char *name, bool is_array);

/* These supply a name that was left out, or fail with those that there are. */
bool choose_input_name(array_file *f, const codec *c);
bool choose_output_name(array_file *f, const codec *c);

/* For a name that the archive lacks. */
bool fail_for_name(array_file *f, const codec *c);

/* The same for all ways to spell one array's name. */
void normalize_name(char *name);
