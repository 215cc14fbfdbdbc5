/* What the CPU and the atoms' kernels share. */
#ifndef CLUSTERPAIR_ATOMS_LAYOUT_H
#define CLUSTERPAIR_ATOMS_LAYOUT_H

#define CURVE_BITS 13 /* per axis: three of these and an atom's index make a 64-bit key */
#define SORT_RUN 1024 /* keys that one work-group sorts in local memory */
#define MERGE_WAYS 4  /* fewer launches than 2; more than 4 costs more probes than it saves */

/* With NVIDIA's driver a launch takes the CPU about 4.6 us, and 0.3 us more for each buffer. So arrays that
 * are used together share a buffer. One starts it, and the others' places are given in bytes.
 *
 * By slot: first the point columns, each a real4 of the position and one scalar, then these. By atom: first
 * the value columns, then the points' scalars. A column has `stride` items. */
typedef struct {
    Offset values, bounds, anchors, super_anchors, district_anchors, shifts, box, sort_box, frame;
} SlotSections;

/* In longs, where a plane of the many-body terms' sums starts: after the forces' planes and their two words.
 */
#define SUM_PLANE(plane, stride) ((size_t)(6 + (plane)) * (size_t)(stride) + 32)

/* How the present positions relate to the anchors. */
typedef struct {
    Triangle to_sort_frame; /* undoes the box's change since the sort */
    real stretch;           /* at least the factor by which that lengthens a distance */
    real slack; /* at least an atom's distance from its anchor there, with a margin for rounding */
} Frame;

typedef struct {
    int atom_count, periodic;
    REALS_FOLLOW;
    real cells_per_nm; /* unless periodic */
} SortScalars;

typedef struct {
    int key_count, run_length;
} MergeScalars;

typedef struct {
    int atom_count, stride, periodic, list_count;
    int inert_column, inert_component; /* the value that is zero for the atoms that go last; -1 for none */
} ClusterScalars;

typedef struct {
    SlotSections sections;
    Offset scalars, pass, ticket;
    int atom_count, stride, periodic, sets_anchors;
    int point_columns, copied_columns, sum_planes;
    REALS_FOLLOW;
    real buffer;                  /* by which each list's radius exceeds its cutoff */
    real shortest_cutoff, cutoff; /* of all the lists; the second is the longest */
} RefreshScalars;

typedef struct {
    SlotSections sections;
    Offset scalars;
    int slot_count, stride, point_columns, value_columns, sum_planes;
} ValueScalars;

typedef struct {
    SlotSections sections;
    int super_count;
    REALS_FOLLOW;
    real cutoff;
} DistrictScalars;

#endif
