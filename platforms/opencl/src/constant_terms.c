#include "constant_terms.h"

#include "box.h"
#include "method.h"

double cp_add_constant_terms(const Parameters *parameters, const Flavour *flavour, const cp_request *request,
                             const Box *box, cp_result *result) {
    const cp_model *model = &parameters->model;
    const Totals *totals = &parameters->totals;
    const double volume = box_volume(box), alpha = model->coulomb_mesh.alpha;
    double terms[CP_TERM_COUNT] = {0}, plasma = 0;
    if (request->direct) {
        terms[CP_TERM_DISPERSION_CORRECTION] = parameters->dispersion_correction / volume;
        if (flavour->exclusions_feel_field)
            terms[CP_TERM_COULOMB] =
                COULOMB_CONSTANT * totals->charge_squared * flavour->potential.coulomb_shift / 2;
    }
    if (request->reciprocal && uses_ewald(model)) {
        plasma = -PI * COULOMB_CONSTANT * square(totals->charge / alpha) / (2 * volume);
        terms[CP_TERM_COULOMB_RECIPROCAL] =
            plasma - COULOMB_CONSTANT * alpha / SQRT_PI * totals->charge_squared;
        if (model->method == CP_LJPME)
            terms[CP_TERM_LJ_RECIPROCAL] = cube(square(model->dispersion_mesh.alpha)) * totals->grid_c6 / 12;
    }

    /* An energy that goes as 1 / V is its own virial along each axis. */
    for (int axis = 0; axis < 3; axis++)
        result->virial[axis][axis] += plasma + terms[CP_TERM_DISPERSION_CORRECTION];
    double sum = 0;
    for (int term = 0; term < CP_TERM_COUNT; term++) {
        result->terms[term] += terms[term];
        sum += terms[term];
    }
    return sum;
}
