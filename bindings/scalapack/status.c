#include "status.h"

#include "original.h"
#include <string.h>

bool has_succeeded(dla_status status) {
    if (status == DLA_OK)
        return true;
    /* A GPU that is required and missing or full, or a misspelt setting. */
    if (strstr(dla_error_message(), "DLA_DEVICE"))
        give_up("DLA_DEVICE cannot be obeyed", dla_error_message());
    /* The operands may be half overwritten. */
    if (status == DLA_ERR_COMMUNICATION || status == DLA_ERR_CANCELLED || status == DLA_ERR_DEVICE)
        give_up("a call was broken off", dla_error_message());
    return false;
}
