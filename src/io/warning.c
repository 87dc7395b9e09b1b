#include "io/warning.h"

#include <stdarg.h>

static _Thread_local char warning[1280];

void dlai_warn(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(warning, sizeof warning, format, values);
    va_end(values);
}

void dlai_forget_warning(void) {
    warning[0] = '\0';
}

const char *dla_file_warning(void) {
    return warning;
}
