/* The files that a command names, checked before any work. */
#pragma once

#include "command.h"

/* Spells "-" as stdin's or stdout's path, and looks for what the library cannot know: one file in two roles,
 * an unknown extension. Returns whether all is well. Local. It comes before dla_init(), which opens the trace
 * and descriptors of its own. */
bool review_paths(invocation *in);

/* Gives up for what rank 0 has found. Collective over dla_world(), which is not a copy's. */
bool accept_review(invocation *in);

/* Gives up if a file cannot be written. Collective. */
bool check_paths(invocation *in);
