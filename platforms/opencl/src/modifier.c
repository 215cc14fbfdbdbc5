#include "modifier.h"

#include "method.h"

#include <math.h>

PowerModifier cp_power_modifier(const cp_model *model, int p) {
    const double end = cp_model_lj_cutoff(model), start = model->switch_distance, width = end - start;
    switch (cp_model_lj_modifier(model)) {
    case CP_POTENTIAL_SHIFT:
        return (PowerModifier){.shift = -pow(end, -p)};
    case CP_FORCE_SWITCH: {
        const double a = ((p + 1) * start - (p + 4) * end) / (pow(end, p + 2) * square(width));
        const double b = -((p + 1) * start - (p + 3) * end) / (pow(end, p + 2) * cube(width));
        return (PowerModifier){-pow(end, -p) + p * cube(width) * (a / 3 + b * width / 4), a, b};
    }
    case CP_CHARMM_FORCE_SWITCH: {
        const double half = p / 2.0;
        return (PowerModifier){start > 0 ? -pow(start * end, -half) : 0, 1 / (1 - pow(start / end, half)),
                               pow(end, -half)};
    }
    default:
        return (PowerModifier){0};
    }
}

static double deficit_in_switch(const cp_model *model, int p, PowerModifier m, double r) {
    const double depth = r - model->switch_distance;
    const double x = depth / (cp_model_lj_cutoff(model) - model->switch_distance);
    switch (cp_model_lj_modifier(model)) {
    case CP_POTENTIAL_SWITCH:
        return pow(r, -p) * cube(x) * (10 - x * (15 - 6 * x));
    case CP_FORCE_SWITCH:
        return p * cube(depth) * (m.a / 3 + m.b * depth / 4) - m.shift;
    default:
        return pow(r, -p) - m.a * square(pow(r, -p / 2.0) - m.b);
    }
}

/* Simpson's rule in log r, which stays accurate where the switch starts close to zero. */
static double integrate_switch(const cp_model *model, int p, PowerModifier m) {
    enum { INTERVALS = 2048 };
    const double end = cp_model_lj_cutoff(model);
    const double start = model->switch_distance > 0 ? model->switch_distance : 1e-5 * end;
    const double step = log(end / start) / INTERVALS;
    double sum = 0;
    for (int k = 0; k <= INTERVALS; k++) {
        const double r = start * exp(k * step), weight = k == 0 || k == INTERVALS ? 1 : 2 + 2 * (k % 2);
        sum += weight * deficit_in_switch(model, p, m, r) * cube(r);
    }
    return sum * step / 3;
}

double cp_power_deficit(const cp_model *model, int p) {
    const PowerModifier m = cp_power_modifier(model, p);
    const double end = cp_model_lj_cutoff(model), tail = pow(end, 3 - p) / (p - 3);
    if (!is_switch(cp_model_lj_modifier(model)))
        return tail - m.shift * cube(end) / 3;
    return tail - m.shift * cube(model->switch_distance) / 3 + integrate_switch(model, p, m);
}
