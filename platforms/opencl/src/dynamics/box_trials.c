#include "dynamics/box_trials.h"

#include "device/shared.h"

#include <string.h>

/* Of the volume, or of its cube root. */
#define FIRST_SHARE 0.01
#define LARGEST_SHARE 0.3
#define REACH_FACTOR 1.1
enum { ATTEMPTS_TO_JUDGE = 10 };

typedef struct {
    const cp_barostat *barostat;
    const double (*box)[3];
    const Reach *reaches;
    const cp_callbacks *host;
} Source;

Reach cp_first_reach(cp_barostat_kind kind, const double box[3][3]) {
    return (Reach){.size = FIRST_SHARE * (kind == CP_FLEXIBLE ? cbrt(volume_of(box)) : volume_of(box))};
}

void cp_record_attempt(Reach *reach, bool is_accepted, double largest) {
    reach->acceptances += is_accepted;
    if (++reach->attempts < ATTEMPTS_TO_JUDGE)
        return;
    if (4 * reach->acceptances < reach->attempts)
        *reach = (Reach){.size = reach->size / REACH_FACTOR};
    else if (4 * reach->acceptances > 3 * reach->attempts)
        *reach = (Reach){.size = fmin(reach->size * REACH_FACTOR, largest)};
}

static double draw_change(Source source, int axis) {
    return source.reaches[axis].size * (2 * source.host->draw_uniform(source.host->user) - 1);
}

static int draw_axis(Source source, const bool is_free[3]) {
    for (;;) {
        const int axis = smaller((int)(3 * source.host->draw_uniform(source.host->user)), 2);
        if (is_free[axis])
            return axis;
    }
}

static double draw_volume_ratio(Source source, int axis) {
    const double volume = volume_of(source.box);
    return (volume + draw_change(source, axis)) / volume;
}

static BoxTrial stretch(Source source, int axis, const double factors[3], double pressure) {
    const double volume = volume_of(source.box);
    BoxTrial trial = {.axis = axis, .largest_reach = LARGEST_SHARE * volume};
    memcpy(trial.factors, factors, sizeof trial.factors);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            trial.box[row][column] = source.box[row][column] * factors[column];
    trial.work = pressure * (volume_of(trial.box) - volume);
    return trial;
}

static BoxTrial draw_isotropic(Source source) {
    const double factor = cbrt(draw_volume_ratio(source, 0));
    return stretch(source, 0, (double[]){factor, factor, factor}, source.barostat->pressures[0]);
}

static BoxTrial draw_anisotropic(Source source) {
    const int axis = draw_axis(source, source.barostat->is_free);
    double factors[] = {1, 1, 1};
    factors[axis] = draw_volume_ratio(source, axis);
    return stretch(source, axis, factors, source.barostat->pressures[axis]);
}

static BoxTrial draw_membrane(Source source) {
    const cp_barostat *barostat = source.barostat;
    const int drawn = draw_axis(source, (bool[]){true, true, barostat->is_free[2]});
    const bool moves_plane = drawn < 2 && barostat->couples_plane;
    const int axis = moves_plane ? 0 : drawn;
    const double ratio = draw_volume_ratio(source, axis);
    double factors[] = {1, 1, 1};
    if (moves_plane)
        factors[0] = factors[1] = sqrt(ratio);
    else
        factors[axis] = ratio;
    const double area = source.box[0][0] * source.box[1][1], area_ratio = factors[0] * factors[1];
    if (barostat->keeps_volume)
        factors[2] = 1 / area_ratio;
    BoxTrial trial = stretch(source, axis, factors, barostat->pressures[0]);
    trial.work -= barostat->tension * area * (area_ratio - 1);
    return trial;
}

static void reduce(double box[3][3]) {
    for (int row = 0; row < 3; row++) {
        const double sign = copysign(1, box[row][row]);
        for (int column = 0; column < 3; column++)
            box[row][column] *= sign;
    }
    for (int row = 2; row > 0; row--) {
        for (int above = row - 1; above >= 0; above--) {
            const double multiple = round(box[row][above] / box[above][above]);
            for (int column = 0; column < 3; column++)
                box[row][column] -= box[above][column] * multiple;
        }
    }
}

static BoxTrial draw_flexible(Source source) {
    BoxTrial trial = {0};
    memcpy(trial.box, source.box, sizeof trial.box);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column <= row; column++)
            trial.box[row][column] += draw_change(source, 0);
    reduce(trial.box);
    for (int axis = 0; axis < 3; axis++)
        trial.factors[axis] = trial.box[axis][axis] / source.box[axis][axis];
    trial.work = source.barostat->pressures[0] * (volume_of(trial.box) - volume_of(source.box));
    /* The ensemble weighs a box by V^-2, and keeping it triangular adds ax^2 by. */
    trial.log_weight = -log(trial.factors[1] * trial.factors[2] * trial.factors[2]);
    trial.largest_reach = LARGEST_SHARE * cbrt(volume_of(trial.box));
    return trial;
}

BoxTrial cp_draw_box_trial(const cp_barostat *barostat, const double box[3][3], const Reach reaches[3],
                           const cp_callbacks *host) {
    static BoxTrial (*const draw[])(Source) = {[CP_ISOTROPIC] = draw_isotropic,
                                               [CP_ANISOTROPIC] = draw_anisotropic,
                                               [CP_MEMBRANE] = draw_membrane,
                                               [CP_FLEXIBLE] = draw_flexible};
    return draw[barostat->kind]((Source){barostat, box, reaches, host});
}
