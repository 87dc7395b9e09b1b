/* dla-pages prints the man page and the shells' completions from the command's own tables. */
#pragma once

#include "command.h"

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);
