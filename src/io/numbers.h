/* Numbers as text, whatever the program's locale. */
#pragma once

#include "core/error.h"
#include <locale.h>

/* Between these two, this thread reads and prints numbers as the C locale does. */
locale_t dlai_enter_c_locale(failure *f);
void dlai_leave_c_locale(locale_t previous);

/* Each returns NULL, or what is wrong with the word as the rest of a sentence. Real numbers may have
 * Fortran's exponents: 1.0D+00, and 1.0-100 where three digits have pushed out the letter; or
 * Julia's, 1.0f-5. */
const char *dlai_parse_real(const char *word, double *value);
const char *dlai_parse_count(const char *word, int64_t *value);
