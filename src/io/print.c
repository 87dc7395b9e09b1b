#include "dist/handles/operands.h"
#include "io/numbers.h"
#include "io/replacement.h"
#include "io/strips.h"

/* The pieces are of the transpose, so that they come row by row. */
static void print_piece(const strips *s, FILE *stream) {
    for (int64_t j = 0; j < s->piece.cols; j++) {
        for (int64_t i = 0; i < s->piece.rows; i++) {
            dla_scalar value = dlai_block_get(s->piece, i, j);
            fprintf(stream, " %12.6g", creal(value));
            int width = type_is_complex(s->a.type) ? fprintf(stream, "%+.6gi", cimag(value)) : 0;
            if (width > 0 && s->row + i + 1 < s->a.rows.length)
                fprintf(stream, "%*s", (int)max64(0, 13 - width), "");
        }
        if (s->row + s->piece.rows == s->a.rows.length)
            fputc('\n', stream);
    }
}

dla_status dla_matrix_print(const dla_matrix *a, const char *title, FILE *stream) {
    call c;
    strips rows =
        BEGIN_WITH_PACKED(&c, __func__, 1, {"a", a}) ? dlai_strips_prepare(&c, DLA_TRANS, a) : (strips){0};
    locale_t previous = dlai_enter_c_locale(&c.failure);
    bool prints = c.comm.rank == 0;
    stream = stream ? stream : stdout;
    if (dlai_call_agree(&c)) {
        if (prints && title)
            fprintf(stream, "%s\n", title);
        while (dlai_strips_next(&c, &rows))
            if (prints)
                print_piece(&rows, stream);
        if (prints && (fflush(stream) != 0 || ferror(stream)))
            dlai_fail_to_write(&c.failure, "to the stream");
        dlai_call_agree(&c);
    }
    dlai_leave_c_locale(previous);
    return dlai_call_end(&c);
}
