/* An evaluation aside from the trajectory. The last bits of a sum depend on where the atoms were when they
 * were sorted, so it uses the engine's order and lists only while they hold. If not, it sorts into spare
 * ones.
 */
#ifndef CLUSTERPAIR_EVALUATION_ASIDE_H
#define CLUSTERPAIR_EVALUATION_ASIDE_H

#include "list/list.h"

typedef struct {
    bool is_on, uses_spare;
    bool only_places_atoms; /* no list is searched and no force computed; set before the evaluation begins */

    /* The spare, or the engine's own while the spare is in use. */
    Buffer order, slots;
    List *lists;
    bool spare_is_sorted, spare_has_lists;

    /* As the engine had them. */
    bool is_sorted, is_forgotten, expects_jump;
    int list_count;
    long long searches;
} Aside;

void cp_aside_enter(cp_engine *engine);

/* Comes before each pass, and turns to the spare if that pass would sort. */
cp_status cp_aside_protect(cp_engine *engine);

/* Does nothing unless an evaluation aside has begun. */
void cp_aside_leave(cp_engine *engine);

#endif
