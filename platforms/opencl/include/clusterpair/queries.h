/* What an engine can tell beside forces and energies. A query costs nothing until it is made,
 * and changes no bit of any later evaluation. docs/analysis.md has the definitions. */
#ifndef CLUSTERPAIR_QUERIES_H
#define CLUSTERPAIR_QUERIES_H

#include "clusterpair/engine.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Parameter derivatives on their way from the device. Asking does not wait, and replaces the last question.
 * The answer stays the same whatever happens to the engine or the host's buffers afterwards. */
typedef struct cp_reading cp_reading;

cp_status cp_reading_create(const cp_host *host, cp_reading **reading, cp_error *error);
void cp_reading_destroy(cp_reading *reading); /* accepts NULL */

/* A nonbonded force's derivatives by its globals, in the evaluation that has just finished, whose positions
 * must still be in its buffer. There is a name for each global, or NULL to leave it out. Of several parts,
 * ask the first. */
cp_status cp_reading_ask_offsets(cp_reading *reading, cp_engine *engine, int force, const char *const *names,
                                 cp_error *error);

/* The sums of the columns of cells[row][column], as in a request's buffer of derivatives. */
cp_status cp_reading_ask_sums(cp_reading *reading, cl_mem cells, int row_count, int column_count,
                              cp_error *error);

/* Waits, and adds the answer to `values`. Both arrays have an item for each global or column. Either this or
 * the question refuses an infinite derivative by an offset. */
cp_status cp_reading_add(cp_reading *reading, const char *const *names, double *values, cp_error *error);

/* Each group's size, and all their atoms in a row. */
typedef struct {
    int count;
    const int *sizes, *atoms;
} cp_group_list;

typedef struct {
    cp_group_list lists[2];
    int atom_count;
    const int *atom_at_place; /* of the host's buffers */
    long long order;          /* changes whenever that does */
} cp_group_lists;

/* Refuses a bad group, and two that share only some of their atoms. Making a grouping takes about as long as
 * a GPU needs to answer, so keep it while it is of the lists. NULL is of none. */
typedef struct cp_grouping cp_grouping;
cp_status cp_grouping_create(const cp_group_lists *given, cp_grouping **grouping, cp_error *error);
void cp_grouping_destroy(cp_grouping *grouping);
bool cp_grouping_is_of(const cp_grouping *grouping, const cp_group_lists *given);

enum { CP_GROUP_COULOMB, CP_GROUP_LENNARD_JONES, CP_GROUP_CUSTOM, CP_GROUP_TERM_COUNT };
enum { CP_MAX_GROUP_PAIRS = 1 << 27 };

/* Writes the selected forces' energies between the groups to energies[term][first][second], or `adds` them.
 * Of the request, only the positions, the box and the selections count. Of several parts, ask the first. */
cp_status cp_engine_group_energies(cp_engine *engine, const cp_request *request, const cp_grouping *grouping,
                                   bool adds, double *energies, cp_error *error);

typedef struct {
    long long version; /* not 0; the engine reads the rest again only if this has changed */
    int count;
    const int *molecule_of_atom;
    const double *masses;
    int tie_count;
    const int (*ties)[2]; /* pairs of atoms that must be each other's nearest images */
} cp_molecules;

typedef struct {
    const cp_molecules *molecules;
    cl_mem velocities; /* four numbers for each atom, as precise as the energies; or NULL to leave them out */
    bool weighs_masses; /* a molecule's centre is that of its mass, and otherwise its mean position */
} cp_pressure_request;

typedef struct {
    double times_volume[3][3]; /* [direction of the force][normal of the face] */
    int broken_tie;            /* or -1 */
} cp_pressure;

/* The molecular pressure under the selected forces, which the request gives as above. Ask all parts, and add
 * up. */
cp_status cp_engine_pressure(cp_engine *engine, const cp_request *request, const cp_pressure_request *details,
                             cp_pressure *pressure, cp_error *error);

#ifdef __cplusplus
}
#endif
#endif
