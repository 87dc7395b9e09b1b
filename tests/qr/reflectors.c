/* The jobs that other algorithms build on, with the transposed views that no public call passes. */
#include "ops/qr/reflectors.h"
#include "dist/handles/matrix.h"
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

static void run_and_end(call *c, job *work) {
    if (dlai_call_agree(c))
        job_run(work);
    OK(dlai_call_end(c));
}

static void reflect(reflection r) {
    call c;
    dlai_call_begin(&c, __func__, dla_world());
    run_and_end(&c, dlai_reflect_prepare(&c, &r));
}

TEST(qr, reflectors) {
    SWEEP (60) {
        dla_type type = draw_type();
        int64_t m = draw_size(draw(0, 5) ? 50 : 150);
        dense values = dense_random(type, m, draw_size(40));
        oriented a = place_either_way(type, values);
        block tau = block_packed(type, case_memory(m, type_size(type)), min64(m, values.cols), 1);
        call c;
        dlai_call_begin(&c, __func__, dla_world());
        run_and_end(&c, dlai_qr_prepare(&c, a.seen, tau, NULL));

        oriented formed = place_either_way(type, dense_constant(m, m, NAN));
        reflect((reflection){a.seen, tau, DLA_LEFT, DLA_NO_TRANS, formed.seen, .forms_q = true});
        dense q = seen_values(formed);
        dense r = dense_triangle(seen_values(a), DLA_UPPER, 0);
        CHECK_BELOW(scaled_error(type, dense_product(q, r), values, dense_norm(values) * (double)m),
                    THRESHOLD);
        dense gram = dense_product(dense_op(DLA_CONJ_TRANS, q), q);
        CHECK_BELOW(scaled_error(type, gram, dense_identity(m), (double)m), THRESHOLD);

        bool left = draw(0, 1);
        dla_op op = draw_op();
        dense before = dense_op(left ? DLA_NO_TRANS : DLA_TRANS, dense_random(type, m, draw_size(30)));
        oriented target = place_either_way(type, before);
        reflect((reflection){a.seen, tau, left ? DLA_LEFT : DLA_RIGHT, op, target.seen, false});
        dense expected =
            left ? dense_product(dense_op(op, q), before) : dense_product(before, dense_op(op, q));
        CHECK_BELOW(scaled_error(type, seen_values(target), expected, dense_norm(before) * (double)m),
                    THRESHOLD);
    }
}
