/* The engine's inner parts, for the tests that drive one alone. Nothing that computes an expected value may
 * use their arithmetic. */
#ifndef TESTS_PARTS_H
#define TESTS_PARTS_H

/* The tests have macros of these names too. */
#pragma push_macro("CHECK_CL")
#pragma push_macro("COUNT_OF")
#undef CHECK_CL
#undef COUNT_OF
#include "device/batch/batch.h"
#include "device/batch/source.h"
#include "dynamics/constraints/solver.h"
#include "dynamics/scaling.h"
#include "dynamics/transfers.h"
#include "evaluation/bonded_launch.h"
#include "kernels/replicas/philox.h"
#include "replicas/replica.h"
#undef CHECK_CL
#undef COUNT_OF
#pragma pop_macro("CHECK_CL")
#pragma pop_macro("COUNT_OF")

#endif
