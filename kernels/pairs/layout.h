/* What the CPU and the pair kernel share. It follows the layouts of atoms/, list/ and terms/. */
#ifndef CLUSTERPAIR_PAIRS_LAYOUT_H
#define CLUSTERPAIR_PAIRS_LAYOUT_H

/* Terms in one launch. More would cost the traversal its registers, and the compiler its time. */
#define MAX_ROW_TERMS 4
#define MAX_GROUP_TERMS 8

/* Which particle of its pairs a job's atom is. */
#define ROLE_FIRST 0
#define ROLE_SECOND 1
#define ROLE_LOWER 2 /* the first, within one set: it takes only the partners after it */

#define PARTNERS_ARE_BITS (-1) /* one for each atom, in place of a list */

/* A share of one atom's pairs in one interaction group. Its arrays are places among the groups' words. */
typedef struct {
    int atom, role;
    int partners, partner_count;
    int exclusions, exclusion_count; /* ascending */
    int share, share_count;          /* a power of two */
} GroupJob;

typedef struct {
    SlotSections sections;
    LinkSections links;
    Offset points, charges, lj; /* the rows' point column by slot; the exceptions' columns by atom */
    Offset point_scalars, derivatives, recording_capacity, keeps_tallies;
    int atom_count, stride, periodic, wants_forces, first_tally_row;
    int first_cluster, end_cluster, in_region, split_bits, row_jobs, point_columns;
    int task_count, type_count, periodic_exceptions, feel_reaction_field;
    int group_job_count, first_group_words[MAX_GROUP_TERMS], group_job_ends[MAX_GROUP_TERMS];
    REALS_FOLLOW;
    PairConstants potential;
    real cutoff, cutoff_squared; /* the longest of the rows' terms */
} PairScalars;

#endif
