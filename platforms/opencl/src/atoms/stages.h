/* The launchers behind cp_atoms_update(), each in the file that is named like its kernels'. */
#ifndef CLUSTERPAIR_ATOMS_STAGES_H
#define CLUSTERPAIR_ATOMS_STAGES_H

#include "atoms/atoms.h"

cp_status cp_sort(Queue *queue, const Atoms *atoms, const Pass *pass, const Buffer **sorted);
cp_status cp_form_clusters(Queue *queue, const Atoms *atoms, const Pass *pass, const Buffer *sorted,
                           InertTest last, int list_count);

/* Unless the atoms are sorted already, this sets new anchors. */
cp_status cp_refresh(Queue *queue, Atoms *atoms, const Pass *pass, cl_event *done);

#endif
