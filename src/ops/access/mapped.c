/* Gathering and scatter-adding by a distributed vector of indices. */
#include "dist/handles/operands.h"
#include "dist/move/router.h"
#include "dist/move/transfer.h"
#include <dla/access.h>

#include <inttypes.h>

typedef struct errand {
    int32_t far, near; /* local indices in the two vectors */
    dla_scalar value;
} errand;

/* Entry i of `near` goes with entry indices(i) of `far`. */
typedef struct mapping {
    view near, far, indices;
    block far_entries;
    bool single; /* the precision that the indices came in */
    block copy;  /* of this rank's part of `near`, so that the vectors may overlap */
    router router;
} mapping;

static void add_to_far(void *context, void *record) {
    const mapping *m = context;
    const errand *e = record;
    dlai_block_set(m->far_entries, e->far, 0, dlai_block_get(m->far_entries, e->far, 0) + e->value);
}

static void load_from_far(void *context, void *record) {
    errand *e = record;
    e->value = dlai_block_get(((mapping *)context)->far_entries, e->far, 0);
}

static void store_in_copy(void *context, void *record) {
    const errand *e = record;
    dlai_block_set(((mapping *)context)->copy, e->near, 0, e->value);
}

static bool check_map(call *c, const dla_vector *map, int64_t length) {
    const dla_matrix *indices = dlai_vector_operand(map);
    if (!dlai_check_matrix(c, "map", indices) || !dlai_call_admit(c, "map", indices->view.grid, false))
        return false;
    dlai_share_view(c, "map", indices->view);
    if (type_is_complex(indices->view.type))
        return REFUSE(c, "map is %s; it must be real", type_name(indices->view.type));
    return dlai_check_size(c, "map", vector_column(map), length, 1);
}

static void prepare(call *c, mapping *m, dla_type map_type, bool adding) {
    m->far_entries = view_local(m->far);
    m->single = map_type == DLA_F32;
    m->copy = view_local(view_scratch(c, m->near, m->near.rows, m->near.cols));
    view model = m->near;
    model.type = DLA_F64;
    m->indices = view_scratch(c, model, model.rows, model.cols);
    dlai_transfer_prepare(c, map_type, DLA_F64);
    m->router = adding ? dlai_router_plan(c, sizeof(errand), add_to_far, NULL, m)
                       : dlai_router_plan(c, sizeof(errand), load_from_far, store_in_copy, m);
}

static void check_indices(call *c, const mapping *m) {
    block mine = view_local(m->indices);
    for (int64_t i = 0; i < mine.rows * mine.cols && call_ok(c); i++) {
        double index = creal(dlai_block_get(mine, i, 0));
        int64_t row = axis_global(m->indices.rows, i);
        if (!(index >= 0 && index < (double)m->far.rows.length && index == floor(index)))
            dlai_fail_at(&c->failure, DLA_ERR_ARGUMENT, row, 0,
                         "entry %" PRI_INDEX " of map is %" PRI_REAL_INDEX
                         "; it must be a whole number, at least %" PRI_INDEX " and below %" PRI_INDEX,
                         row, index, (int64_t)0, m->far.rows.length);
        else if (m->single && index >= 0x1p24)
            dlai_fail_at(&c->failure, DLA_ERR_UNSUPPORTED, row, 0,
                         "entry %" PRI_INDEX " of map is %" PRI_REAL_INDEX
                         ", which single precision may have rounded; use DLA_F64",
                         row, index);
    }
}

static void run(mapping *m, bool adding) {
    block mine = view_local(m->indices);
    if (adding)
        block_copy(view_local(m->near), m->copy);
    for (int64_t i = 0; i < mine.rows * mine.cols; i++) {
        int64_t index = (int64_t)creal(dlai_block_get(mine, i, 0));
        *(errand *)dlai_router_add(&m->router, view_owner(m->far, index, 0)) =
            (errand){(int32_t)axis_local_on_owner(m->far.rows, index), (int32_t)i,
                     adding ? dlai_block_get(m->copy, i, 0) : 0};
    }
    dlai_router_finish(&m->router);
    if (!adding)
        block_copy(m->copy, view_local(m->near));
}

static dla_status apply_map(const char *name, bool adding, const dla_vector *from, const dla_vector *map,
                            const dla_vector *to) {
    call c;
    mapping m;
    const operand vectors[] = {{"from", dlai_vector_operand(from)}, {"to", dlai_vector_operand(to)}, {0}};
    if (dlai_call_begin_with(&c, name, 0, 0, vectors)) {
        m.near = vector_column(adding ? from : to);
        m.far = vector_column(adding ? to : from);
        if (check_map(&c, map, m.near.rows.length) &&
            dlai_check_outside_epochs(&c, (const operand[]){{"map", &map->matrix}, {0}}))
            prepare(&c, &m, map->matrix.view.type, adding);
    }
    if (dlai_call_agree(&c)) {
        view_copy(&c, vector_column(map), m.indices);
        check_indices(&c, &m);
    }
    if (dlai_agree_to_write(&c, dlai_vector_operand(to)))
        run(&m, adding);
    return dlai_call_end(&c);
}

dla_status dla_vector_take(const dla_vector *from, const dla_vector *map, dla_vector *to) {
    return apply_map(__func__, false, from, map, to);
}

dla_status dla_vector_add_at(const dla_vector *from, const dla_vector *map, dla_vector *to) {
    return apply_map(__func__, true, from, map, to);
}
