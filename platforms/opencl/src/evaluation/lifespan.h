/* Learns how many moves the lists last, so that a run searches shortly before it would have to halt. Only the
 * moves at which they went stale decide, so a run searches at the same positions however it is queued. */
#ifndef CLUSTERPAIR_EVALUATION_LIFESPAN_H
#define CLUSTERPAIR_EVALUATION_LIFESPAN_H

#include <stdbool.h>

/* A zeroed one knows nothing. */
typedef struct {
    long long birth; /* the count of moves at the last search */
    double moves;    /* after which to search again; 0 if unknown */
} Lifespan;

static inline bool is_over(const Lifespan *lifespan, long long move_count) {
    return lifespan->moves > 0 && (double)(move_count - lifespan->birth) >= lifespan->moves;
}

/* For lists that end now, because they are stale or their span is over. */
void cp_lifespan_learn(Lifespan *lifespan, long long move_count);

#endif
