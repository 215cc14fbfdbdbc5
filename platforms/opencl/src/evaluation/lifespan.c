#include "evaluation/lifespan.h"

#include <math.h>

/* A halt costs about ten steps, and a search two. With these, one list in twenty or thirty ends in a halt. */
#define SHARE_AFTER_HALT 0.9
#define GROWTH 1.004
#define LEAST_GROWTH 0.1 /* in moves, so that a short span recovers too */

void cp_lifespan_learn(Lifespan *lifespan, long long move_count) {
    const double age = (double)(move_count - lifespan->birth);
    if (is_over(lifespan, move_count))
        lifespan->moves = GROWTH * lifespan->moves + LEAST_GROWTH;
    else if (age > 0) /* one wild move, as in a rejected trial, must not make searches the rule */
        lifespan->moves = fmax(SHARE_AFTER_HALT * age, lifespan->moves / 2);
    lifespan->birth = move_count;
}
