/* The tables of the virtual sites, for the CPU and the kernels. clusterpair/sites.h has the geometry. */
#ifndef CLUSTERPAIR_SITES_LAYOUT_H
#define CLUSTERPAIR_SITES_LAYOUT_H

#define SITE_AVERAGE 0
#define SITE_OUT_OF_PLANE 1
#define SITE_LOCAL_FRAME 2
#define SITE_SYMMETRY 3
#define SITE_BOX_SYMMETRY 4

/* So many are loaded at once. The first stands in for an absent one, with weights of zero. */
#define NEAR_PARENTS 4

/* A rule is a run of numbers, which like sites share. The weights come in threes, by parent. */
#define RULE_OFFSET 0
#define RULE_ROTATION 3
#define RULE_WEIGHTS 12

/* A bunch is a run of these that one work-group takes. It holds every site that is a parent of one of them.
 */
typedef struct {
    int near_parents[NEAR_PARENTS];
    int first_far_parent, parent_count;
    int atom, kind, rule;
    int level; /* one more than that of any parent that is a site */
} Site;

#endif
