/* A model whose arrays the engine owns. */
#ifndef CLUSTERPAIR_MODEL_COPY_H
#define CLUSTERPAIR_MODEL_COPY_H

#include "clusterpair/engine.h"
#include "device/pool.h"

cp_status cp_model_copy(Pool *pool, const cp_model *model, cp_model *copy, cp_error *error);

/* Makes *merged the old settings with the update's arrays, which it borrows, and checks it: only the changes,
 * unless they are NULL. */
cp_status cp_model_merge(const cp_model *old, const cp_model *update, const cp_changes *changes,
                         cp_model *merged, cp_error *error);

#endif
