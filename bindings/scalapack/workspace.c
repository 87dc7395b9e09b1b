#include "workspace.h"

#include <complex.h>
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>

/* No formula is over 8 times its leading term. Some queries use their array's first entries themselves. */
enum { SAFE_TERM = 1 << 28, FEW_ENTRIES = 8, QUERY = -1 };

double panel_entries(const operand *a, const operand *like) {
    return (double)like->axes[COLS].block * a->axes[ROWS].count / MAX(1, a->axes[ROWS].procs);
}

double share_of_entries(const request *r, int rows, int cols) {
    return (double)rows * cols / r->place.procs[ROWS] / r->place.procs[COLS];
}

static double answer_to(work_demand d) {
    return creal(number_at(d.array->data, d.type));
}

/* An answer in single precision has been rounded, so the length is rounded likewise. */
static bool is_too_short(work_demand d, double answer) {
    int length = *d.array->length;
    double rounded = real_type(d.type) == DLA_F32 ? (double)(float)length : (double)length;
    return d.least == AS_QUERIED ? rounded < answer || length < 0 : length < d.least;
}

/* A call that may overflow has no array that can be trusted, so the query gets its own. */
static bool query(request *r, const workspace *room, int count, bool is_vast, double answers[MAX_DEMANDS]) {
    static const int asking = QUERY;
    dla_scalar scratch[MAX_DEMANDS][FEW_ENTRIES] = {0};
    work_array given[MAX_DEMANDS];
    for (int i = 0; i < count; i++) {
        given[i] = *room->demands[i].array;
        *room->demands[i].array = (work_array){is_vast ? scratch[i] : given[i].data, &asking};
    }
    bool legal = original_accepts(r, room->info);
    for (int i = 0; i < count; i++) {
        answers[i] = answer_to(room->demands[i]);
        *room->demands[i].array = given[i];
    }
    return legal;
}

/* A count that has wrapped around is negative, or less than its leading term. Collective. */
static bool has_overflowed(const request *r, const workspace *room, int count, const double *answers) {
    enum { IS_BEYOND, IS_ENOUGH };
    int on_any[2] = {0};
    for (int i = 0; i < count; i++) {
        on_any[IS_BEYOND] |= answers[i] < 0 || answers[i] > INT_MAX;
        on_any[IS_ENOUGH] |= answers[i] >= 0.99 * room->leading_term;
    }
    keep_largest(r->context, on_any, 2);
    return on_any[IS_BEYOND] || !on_any[IS_ENOUGH];
}

static void set_answer(work_demand d, double answer) {
    store_numbers(&(dla_scalar){answer}, 1, d.type, d.array->data);
}

/* Leaves out those that the routine lacks, objects to a length that is plainly too short, and returns how
 * many there are. */
static int count_demands(request *r, workspace *room, bool *asks) {
    int count = 0;
    for (int i = 0; i < MAX_DEMANDS && room->demands[i].array; i++) {
        if (room->demands[i].array->length == ABSENT)
            continue;
        *asks = *asks || *room->demands[i].array->length == QUERY;
        r->objection = r->objection || (room->leading_term <= SAFE_TERM && is_too_short(room->demands[i], 0));
        room->demands[count++] = room->demands[i];
    }
    return count;
}

static bool accept_without_room(request *r, const workspace *room, int count, bool asks) {
    r->is_answered = !holds_everywhere(r->context, !asks);
    for (int i = 0; i < count && r->is_answered; i++)
        set_answer(room->demands[i], FEW_ENTRIES);
    *room->info = 0;
    r->overflow.length = r->is_answered ? NULL : &room->demands[0].array->length;
    r->overflow.info = room->info;
    return !r->is_answered && open_operands(r);
}

bool accept_without_query(request *r, work w, workspace room) {
    bool asks = false, is_vast = room.leading_term > SAFE_TERM;
    int count = count_demands(r, &room, &asks);
    return wins_vote(r, w) && (is_vast ? accept_without_room(r, &room, count, asks) : open_operands(r));
}

bool accept_after_query(request *r, work w, workspace room) {
    bool asks = false, is_vast = room.leading_term > SAFE_TERM;
    int count = count_demands(r, &room, &asks);
    double answers[MAX_DEMANDS];
    if (!wins_vote(r, is_vast ? (work){ANY_SIZE, {1, 1, 1}} : w) || !query(r, &room, count, is_vast, answers))
        return false;
    if (is_vast && has_overflowed(r, &room, count, answers))
        return accept_without_room(r, &room, count, asks);
    r->objection = r->objection || asks || !is_worth_serving(w, r->type, r->place);
    for (int i = 0; i < count; i++) {
        r->objection = r->objection || is_too_short(room.demands[i], answers[i]);
        if (is_vast && *room.demands[i].array->length > 0)
            set_answer(room.demands[i], answers[i]);
    }
    return open_operands(r);
}

void refuse_overflow(const request *r) {
    int position = 0;
    for (const void *const *word = r->arguments; word <= (const void *const *)r->overflow.length; word++)
        position += *word != ABSENT;
    *r->overflow.info = -position;
    if (r->place.me[ROWS] == 0 && r->place.me[COLS] == 0)
        fprintf(stderr,
                "dla-scalapack: %s: ScaLAPACK cannot count its workspace, and dla lacks the memory or cannot "
                "use the operands\n",
                r->routine->symbol);
}
