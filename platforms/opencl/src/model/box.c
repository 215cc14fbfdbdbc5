#include "model/box.h"

#include "device/error.h"

#include <math.h>

/* Both allow for a caller's rounding. */
#define MIN_EDGE_IN_CUTOFFS 1.999999
#define MAX_SKEW 0.501

static Triangle inverse_of(Triangle m) {
    const double ax = 1 / m.ax, by = 1 / m.by, cz = 1 / m.cz;
    return (Triangle){ax, -m.bx * ax * by, by, (m.bx * m.cy - m.by * m.cx) * ax * by * cz, -m.cy * by * cz,
                      cz};
}

cp_status cp_box_from_vectors(bool periodic, double cutoff, const double v[3][3], Box *box, cp_error *error) {
    Triangle m = IDENTITY;
    if (periodic) {
        m = (Triangle){v[0][0], v[1][0], v[1][1], v[2][0], v[2][1], v[2][2]};
        for (int k = 0; k < 9; k++) {
            if (!(fabs(v[k / 3][k % 3]) < MAX_COORDINATE))
                return FAIL(error, CP_BAD_INPUT, "a periodic box vector is NaN or too large (%g)",
                            v[k / 3][k % 3]);
        }
        if (fmin(m.ax, fmin(m.by, m.cz)) < MIN_EDGE_IN_CUTOFFS * cutoff)
            return FAIL(error, CP_BAD_INPUT,
                        "the periodic box (%g x %g x %g nm) is less than twice the nonbonded cutoff (%g nm)",
                        m.ax, m.by, m.cz, cutoff);
        if (v[0][1] != 0 || v[0][2] != 0 || v[1][2] != 0 || fmax(fabs(m.bx), fabs(m.cx)) > MAX_SKEW * m.ax ||
            fabs(m.cy) > MAX_SKEW * m.by)
            return FAIL(error, CP_BAD_INPUT, "the periodic box vectors are not in reduced form");
    }
    *box = (Box){m, inverse_of(m)};
    return CP_OK;
}
