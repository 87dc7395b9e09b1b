/* /proc/self/cgroup gives the process's path in each hierarchy: one in version 2, and one for each controller
 * in version 1. /proc/self/mountinfo tells which part of a hierarchy is mounted where. */
#include "core/limits.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const controllers[] = {[RESOURCE_MEMORY] = "memory", [RESOURCE_CPU] = "cpu"};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static limit_list found;
static char *folders[MAX_LIMITS];

static FILE *open_in(const char *folder, const char *name) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number after the key and a space, on the first line that has one, or else -1. "" is the key of a line's
 * first number, and "*" stands for any word. */
static int64_t number_in(const char *folder, const char *name, const char *key) {
    FILE *file = open_in(folder, name);
    int64_t number = -1;
    for (char line[256]; file && number < 0 && fgets(line, sizeof line, file);) {
        size_t length = *key ? strcspn(line, " ") : 0;
        char *end;
        int64_t value = strtoll(line + length, &end, 10);
        bool has_key = *key == '*' || (length == strlen(key) && strncmp(line, key, length) == 0);
        number = has_key && end > line + length ? value : -1;
    }
    if (file)
        fclose(file);
    return number;
}

static int64_t cores_of(int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? (int64_t)ceil(1000.0 * (double)quota / (double)period) : -1;
}

/* Negative for none. Only version 1 tells of the limits above the part that is mounted, at its top. */
static int64_t amount_in(const char *folder, resource kind, bool is_v2, bool is_top) {
    if (kind == RESOURCE_CPU)
        return is_v2 ? cores_of(number_in(folder, "cpu.max", ""), number_in(folder, "cpu.max", "*"))
                     : cores_of(number_in(folder, "cpu.cfs_quota_us", ""),
                                number_in(folder, "cpu.cfs_period_us", ""));
    if (is_v2)
        return number_in(folder, "memory.max", "");
    int64_t inherited = is_top ? number_in(folder, "memory.stat", "hierarchical_memory_limit") : -1;
    return inherited >= 0 ? inherited : number_in(folder, "memory.limit_in_bytes", "");
}

/* A group has one inode in all mounts of its hierarchy, whatever its path in a container. */
static void add_limit(resource kind, const char *folder, int64_t amount) {
    struct stat place;
    bool binds = amount >= 0 && (kind == RESOURCE_CPU || amount < found.each[0].amount);
    if (!binds || found.count == MAX_LIMITS || stat(folder, &place) != 0)
        return;
    uint64_t owner = mix_bits(mix_bits(place.st_dev * 2 + kind) + place.st_ino);
    for (int i = 0; i < found.count; i++)
        if (found.each[i].owner == owner)
            return;
    folders[found.count] = strdup(folder);
    found.each[found.count++] = (limit){kind, owner, amount};
    if (kind == RESOURCE_MEMORY)
        found.least_memory = min64(found.least_memory, amount);
}

/* From the process's own group up to the mount point, which is the first `top` characters. */
static void climb(char *folder, size_t top, resource kind, bool is_v2) {
    for (bool is_own = true;; is_own = false) {
        if (!is_own && kind == RESOURCE_MEMORY && number_in(folder, "memory.use_hierarchy", "") == 0)
            return;
        char *last = strrchr(folder + top, '/');
        add_limit(kind, folder, amount_in(folder, kind, is_v2, !last));
        if (!last)
            return;
        *last = '\0';
    }
}

static bool lists(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length]))
            return true;
    return false;
}

/* The kernel writes a space as \040. */
static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; to++, from++) {
        *to = *from;
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0');
            from += 3;
        }
    }
    *to = '\0';
    return text;
}

/* ID PARENT DEVICE PART POINT OPTIONS... - TYPE SOURCE OPTIONS */
static void climb_if_mounted(const char *root, char *line, const char *path, resource kind, bool is_v2) {
    char *rest = strstr(line, is_v2 ? " - cgroup2 " : " - cgroup ");
    if (!rest || !(is_v2 || lists(strrchr(rest, ' ') + 1, controllers[kind])))
        return;
    for (int field = 0; field < 3; field++)
        strsep(&line, " ");
    char *part = strsep(&line, " ");
    char *point = strsep(&line, " ");
    if (!point)
        return;
    size_t hidden = strcmp(unescape(part), "/") == 0 ? 0 : strlen(part);
    if (strncmp(path, part, hidden) != 0 || (path[hidden] && path[hidden] != '/') ||
        strstr(path + hidden, "/.."))
        return;
    char folder[PATH_MAX];
    const char *below = strcmp(path + hidden, "/") == 0 ? "" : path + hidden;
    if (snprintf(folder, sizeof folder, "%s%s%s", root, unescape(point), below) < PATH_MAX)
        climb(folder, strlen(root) + strlen(point), kind, is_v2);
}

static bool next_line(FILE *file, char **line, size_t *room) {
    if (file && getline(line, room, file) > 0) {
        (*line)[strcspn(*line, "\n")] = '\0';
        return true;
    }
    free(*line);
    if (file)
        fclose(file);
    return false;
}

static void search_mounts(const char *root, const char *path, resource kind, bool is_v2) {
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    size_t room = 0;
    for (char *line = NULL; next_line(mounts, &line, &room);)
        climb_if_mounted(root, line, path, kind, is_v2);
}

/* The lines are ID:CONTROLLERS:PATH, without controllers in version 2. */
static void read_beneath(const char *root) {
    while (found.count > 0)
        free(folders[--found.count]);
    int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    found = (limit_list){1, {{RESOURCE_MEMORY, 0, physical}}, physical};
    FILE *groups = open_in(root, "proc/self/cgroup");
    size_t room = 0;
    for (char *line = NULL; next_line(groups, &line, &room);) {
        char *path = line;
        strsep(&path, ":");
        const char *names = strsep(&path, ":");
        for (resource kind = RESOURCE_MEMORY; path && kind <= RESOURCE_CPU; kind++)
            if (!*names || lists(names, controllers[kind]))
                search_mounts(root, path, kind, !*names);
    }
}

static void read_own(void) {
    read_beneath("");
}

void dlai_read_limits(const char *root) {
    pthread_once(&once, read_own);
    read_beneath(root);
}

const limit_list *dlai_limits(void) {
    pthread_once(&once, read_own);
    return &found;
}

/* Version 1 has the sums over the groups below under "total_", and version 2 has no others. */
int64_t dlai_memory_in_use(int which) {
    const char *folder = folders[which];
    if (!folder)
        return 0;
    int64_t anonymous = number_in(folder, "memory.stat", "anon");
    bool is_v2 = anonymous >= 0;
    return max64(0, is_v2 ? anonymous : number_in(folder, "memory.stat", "total_rss")) +
           max64(0, number_in(folder, "memory.stat", is_v2 ? "shmem" : "total_shmem"));
}
