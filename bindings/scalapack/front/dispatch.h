#pragma once

#include "../routines.h"

/* Hands a call to the engine, or to ScaLAPACK where the engine cannot run. */
void dispatch(routine *called, void *arguments, size_t size);
