#include "pages/pages.h"

#include <string.h>

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*print)(void);
    } pages[] = {{"man", print_man_page}, {"bash", print_bash_completion}, {"zsh", print_zsh_completion}};
    for (size_t i = 0; i < sizeof pages / sizeof *pages; i++)
        if (argc == 3 && strcmp(argv[1], pages[i].name) == 0 && freopen(argv[2], "w", stdout)) {
            pages[i].print();
            return fclose(stdout) == 0 ? 0 : EXIT_USAGE;
        }
    fputs("Usage: dla-pages man|bash|zsh FILE\n", stderr);
    return EXIT_USAGE;
}
