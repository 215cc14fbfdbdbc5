/* The boxes that a Monte Carlo barostat tries. */
#ifndef CLUSTERPAIR_DYNAMICS_BOX_TRIALS_H
#define CLUSTERPAIR_DYNAMICS_BOX_TRIALS_H

#include "clusterpair/barostat.h"
#include "clusterpair/host.h"

/* How far a move may go: a volume, or a length for CP_FLEXIBLE. It follows the rate of acceptance. */
typedef struct {
    double size;
    int attempts, acceptances;
} Reach;

typedef struct {
    double box[3][3];
    double factors[3]; /* for the molecules' centres */
    double work;       /* against the pressure and the tension, in kJ/mol */
    double
        log_weight; /* of the new box over the old, apart from one factor of the volume for each molecule */
    int axis;       /* whose Reach was drawn from */
    double largest_reach;
} BoxTrial;

static inline double volume_of(const double box[3][3]) {
    return box[0][0] * box[1][1] * box[2][2];
}

Reach cp_first_reach(cp_barostat_kind kind, const double box[3][3]);
void cp_record_attempt(Reach *reach, bool is_accepted, double largest);

/* A CP_ANISOTROPIC barostat must have a free axis. */
BoxTrial cp_draw_box_trial(const cp_barostat *barostat, const double box[3][3], const Reach reaches[3],
                           const cp_callbacks *host);

#endif
