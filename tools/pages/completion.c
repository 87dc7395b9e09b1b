#include "pages/pages.h"

#include <string.h>

static bool takes_file(const command *c, const flag *f) {
    return names_result(c, f) || strcmp(f->value, "FILE") == 0;
}

static void print_choices(const flag *f) {
    for (const char *const *choice = f->choices; *choice; choice++)
        printf("%s%s", *choice, choice[1] ? " " : "");
}

static void print_bash_command(const command *c) {
    flag flags[MAX_FLAGS + 1];
    list_flags(c, flags);
    printf("    %s)\n        case $previous in\n", c->name);
    for (const flag *f = flags; f->name; f++) {
        if (!f->value)
            continue;
        printf(f->letter ? "        --%s | -%c) " : "        --%s) ", f->name, f->letter);
        if (f->choices) {
            fputs("words='", stdout);
            print_choices(f);
            puts("' ;;");
        } else
            puts(takes_file(c, f) ? "return ;;" : "words= ;;");
    }
    fputs("        *)\n            [[ $current == -* ]] || return 0\n            words='", stdout);
    for (const flag *f = flags; f->name; f++)
        printf("--%s%s", f->name, f[1].name ? " " : "");
    puts("'\n            ;;\n        esac\n        ;;");
}

/* Returning without a reply leaves the word to the shell, which completes files. Bash splits words at "=". */
void print_bash_completion(void) {
    puts("# shellcheck shell=bash\n"
         "_dla() {\n"
         "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} "
         "command=${COMP_WORDS[1]} words=\n"
         "    [[ $current != = ]] || current=\n"
         "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    ((COMP_CWORD > 1)) || command=\n"
         "    COMPREPLY=()\n"
         "    case $command in");
    for (const command *c = first_command(); c; c = c->next)
        print_bash_command(c);
    fputs("    '') words='", stdout);
    for (const command *c = first_command(); c; c = c->next)
        printf("%s ", c->name);
    puts("--help --version' ;;\n"
         "    esac\n"
         "    compopt +o default 2>/dev/null\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
         "}\n"
         "complete -o default -F _dla dla dla-serial");
}

/* Within double quotes. */
static void print_description(const char *text) {
    for (; *text; text++)
        printf("%s%c", strchr("[]:\"$`", *text) ? "\\" : "", *text);
}

static void print_zsh_flag(const command *c, const flag *f, const char *dashes, const char *spelling) {
    printf("        \"%s%s%s[", dashes, spelling, !f->value ? "" : spelling == f->name ? "=" : "+");
    print_description(f->help);
    putchar(']');
    if (f->value)
        printf(":%s:%s", f->value, f->choices ? "(" : takes_file(c, f) ? "_files" : " ");
    if (f->choices) {
        print_choices(f);
        putchar(')');
    }
    puts("\" \\");
}

void print_zsh_completion(void) {
    puts("#compdef dla dla-serial\nlocal -a names=(");
    for (const command *c = first_command(); c; c = c->next)
        printf("    \"%s:%s\"\n", c->name, c->summary);
    puts(")\nif ((CURRENT == 2)); then\n    _describe command names\n    return\nfi\nshift "
         "words\n((CURRENT--))\ncase $words[1] in");
    for (const command *c = first_command(); c; c = c->next) {
        flag flags[MAX_FLAGS + 1];
        list_flags(c, flags);
        printf("%s)\n    _arguments \\\n", c->name);
        for (const flag *f = flags; f->name; f++) {
            print_zsh_flag(c, f, "--", f->name);
            if (f->letter)
                print_zsh_flag(c, f, "-", (char[]){f->letter, '\0'});
        }
        puts("        '*:file:_files'\n    ;;");
    }
    puts("esac");
}
