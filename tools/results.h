/* Where a command's results go. After any failure these do nothing and return false. */
#pragma once

#include "command.h"

/* Writes to the file that a flag names, if it was given. */
bool write_if_asked(invocation *in, const char *flag_name, const dla_matrix *a);

/* The same for the main result. If no file is named at all, a small one is printed after the report.
 * `is_flat` gives it one dimension, in the formats that have that. */
bool write_or_print(invocation *in, const char *flag_name, const char *title, const dla_matrix *a,
                    bool is_flat);
