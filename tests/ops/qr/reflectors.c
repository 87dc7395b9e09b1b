/* The steps that other algorithms build on, with the transposed views that no public call passes. */
#include "ops/qr/reflectors.h"
#include "dist/handles/matrix.h"
#include "support/device.h"
#include "support/samples.h"

typedef struct oriented {
    dla_matrix *matrix;
    dla_op op;
    view seen;
} oriented;

static oriented place_either_way(dla_type type, dense values) {
    dla_op op = draw(0, 1) ? DLA_TRANS : DLA_NO_TRANS;
    dla_matrix *a = place(NULL, type, dense_op(op, values));
    return (oriented){a, op, view_op(op, a->view)};
}

static dense seen_values(oriented a) {
    return dense_op(a.op, values_of(a.matrix));
}

TEST(qr, reflectors) {
    SWEEP (60) {
        dla_type type = draw_type();
        int64_t m = draw_size(draw(0, 5) ? 50 : 150);
        dense values = dense_random(type, m, draw_size(40));
        dla_matrix *a = place(NULL, type, values);
        block tau = block_packed(type, case_memory(m, type_size(type)), min64(m, values.cols), 1);
        call c;
        dlai_call_begin(&c, __func__, dla_world());
        call_reach(&c, a);
        while (dlai_next_pass(&c))
            dlai_geqrf(&c, a->view, tau, &(progress_state){0});
        oriented v = place_either_way(type, values_of(a));

        oriented formed = place_either_way(type, dense_constant(m, m, NAN));
        call_reach(&c, v.matrix);
        call_reach(&c, formed.matrix);
        while (dlai_next_pass(&c))
            dlai_form_q(&c, v.seen, tau, formed.seen);
        dense q = seen_values(formed);
        dense r = dense_triangle(values_of(a), DLA_UPPER, 0);
        CHECK_BELOW(scaled_error(type, dense_product(q, r), values, dense_norm(values) * (double)m),
                    THRESHOLD);
        dense gram = dense_product(dense_op(DLA_CONJ_TRANS, q), q);
        CHECK_BELOW(scaled_error(type, gram, dense_identity(m), (double)m), THRESHOLD);

        dla_op op = draw_op();
        dense before = dense_random(type, m, draw_size(30));
        oriented target = place_either_way(type, before);
        call_reach(&c, target.matrix);
        while (dlai_next_pass(&c))
            dlai_reflect(&c, op, v.seen, tau, target.seen);
        OK(dlai_call_end(&c));
        dense expected = dense_product(dense_op(op, q), before);
        CHECK_BELOW(scaled_error(type, seen_values(target), expected, dense_norm(before) * (double)m),
                    THRESHOLD);
    }
}
