#include "io/numbers.h"

#include "io/lines.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

locale_t dlai_enter_c_locale(failure *f) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (plain)
        return uselocale(plain);
    dlai_fail(f, DLA_ERR_MEMORY, "cannot get the memory for the C locale");
    return (locale_t)0;
}

void dlai_leave_c_locale(locale_t previous) {
    if (previous)
        freelocale(uselocale(previous));
}

const char *dlai_parse_real(const char *word, double *value) {
    char *end;
    char respelt[MAX_LINE + 2];
    errno = 0;
    *value = strtod(word, &end);
    if (end > word && *end && strchr("dDqQf+-", *end)) {
        const char *exponent = *end == '+' || *end == '-' ? end : end + 1;
        snprintf(respelt, sizeof respelt, "%.*se%s", (int)(end - word), word, exponent);
        errno = 0;
        *value = strtod(respelt, &end);
    }
    if (*end == ',')
        return "has a comma; numbers take a decimal point, and spaces between them";
    if (*end || !*word)
        return "is not a number";
    return errno == ERANGE && isinf(*value) ? "is too large for double precision" : NULL;
}

const char *dlai_parse_count(const char *word, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(word, &end, 10);
    if (*end) { /* numeric tools that save a table print its indices as 1.0e+00 */
        double real;
        if (dlai_parse_real(word, &real) || real != floor(real) || fabs(real) > 0x1p53)
            return "is not a whole number";
        *value = (int64_t)real;
    }
    return errno == ERANGE ? "is too large" : *value < 0 ? "is negative" : NULL;
}
