/* Calls into the program, which may not return: a C++ exception or a longjmp can leave them. */
#pragma once

/* If body(state) is left in such a way, escaped(state) runs first, while the callers' frames still stand. */
void dlai_guard_callback(void (*body)(void *state), void (*escaped)(void *state), void *state);
