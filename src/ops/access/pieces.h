/* Cuts a patch, or the entries that two index lists select, into pieces that are contiguous on one owner. */
#pragma once

#include "dist/handles/view.h"

/* `count` indices: those of the list, or without one those from `start` on. */
typedef struct selection {
    int64_t start, count;
    const int64_t *list;
} selection;

/* What a rank asks for: the entries, and its array for them. */
typedef struct patch {
    selection rows, cols;
    char *data;
    int64_t ld;
} patch;

/* (row, col) is a local position on the owner. */
typedef struct piece {
    int owner;
    int64_t row, col, rows, cols;
    char *data;
    int64_t ld;
} piece;

/* Selected indices that follow each other, both in the selection and on one process. */
typedef struct stretch {
    int process;
    int64_t local, length;
} stretch;

/* The axis functions, fused to spare divisions: assembly comes here for every few entries. */
static inline stretch stretch_from(const axis *x, int64_t index, int64_t most) {
    if (x->procs == 1)
        return (stretch){0, index, most};
    int64_t blocks = (index + x->offset) / x->block;
    int64_t within = (index + x->offset) % x->block;
    int64_t process = blocks % x->procs;
    int64_t skipped = min64(x->block, max64(0, x->offset - process * x->block));
    return (stretch){(int)process, blocks / x->procs * x->block + within - skipped,
                     min64(most, x->block - within)};
}

static inline stretch next_stretch(const axis *x, const selection *s, int64_t done) {
    if (!s->list)
        return stretch_from(x, s->start + done, s->count - done);
    stretch found = stretch_from(x, s->list[done], s->count - done);
    int64_t length = 1;
    while (length < found.length && s->list[done + length] == s->list[done] + length)
        length++;
    found.length = length;
    return found;
}

/* The indices around the latest one that share its owner. The next patch is mostly among them. */
typedef struct known_run {
    span indices;
    int process;
    int64_t to_local;
} known_run;

static inline void find_run(const axis *x, int64_t index, known_run *run) {
    if (index >= run->indices.start && index < run->indices.end)
        return;
    stretch found = stretch_from(x, index, x->procs == 1 ? x->length - index : x->block);
    int64_t end = index + found.length;
    *run = (known_run){{x->procs == 1 ? 0 : end - x->block, end}, found.process, found.local - index};
}

/* For a patch that is not empty. `latest` is for the rows and the columns. */
static inline bool is_one_piece(const view *a, const patch *whole, known_run latest[2], piece *only) {
    const selection *rows = &whole->rows;
    const selection *cols = &whole->cols;
    if (rows->list || cols->list)
        return false;
    find_run(&a->rows, rows->start, &latest[0]);
    find_run(&a->cols, cols->start, &latest[1]);
    *only = (piece){grid_rank_at(a->grid, latest[0].process, latest[1].process),
                    rows->start + latest[0].to_local,
                    cols->start + latest[1].to_local,
                    rows->count,
                    cols->count,
                    whole->data,
                    whole->ld};
    return rows->start + rows->count <= latest[0].indices.end &&
           cols->start + cols->count <= latest[1].indices.end;
}

typedef bool (*piece_visitor)(void *context, const piece *p);

/* Stops, and returns false, when the visitor does. */
static inline bool visit_pieces(const view *a, const patch *whole, piece_visitor visit, void *context) {
    stretch down, across;
    for (int64_t j = 0; j < whole->cols.count; j += across.length) {
        across = next_stretch(&a->cols, &whole->cols, j);
        for (int64_t i = 0; i < whole->rows.count; i += down.length) {
            down = next_stretch(&a->rows, &whole->rows, i);
            piece p = {grid_rank_at(a->grid, down.process, across.process),
                       down.local,
                       across.local,
                       down.length,
                       across.length,
                       whole->data + (i + j * whole->ld) * type_size(a->type),
                       whole->ld};
            if (!visit(context, &p))
                return false;
        }
    }
    return true;
}

/* Visits a piece in parts of at most `most` entries. */
static inline void visit_parts(const piece *p, dla_type type, int64_t most, piece_visitor visit,
                               void *context) {
    int64_t height = min64(p->rows, most);
    int64_t width = most / height;
    for (int64_t j = 0; j < p->cols; j += width)
        for (int64_t i = 0; i < p->rows; i += height)
            visit(context,
                  &(piece){p->owner, p->row + i, p->col + j, min64(height, p->rows - i),
                           min64(width, p->cols - j), p->data + (i + j * p->ld) * type_size(type), p->ld});
}
