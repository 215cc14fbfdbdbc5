/* Virtual sites: atoms without mass whose positions follow from those of their parents, and whose forces act
 * on those. A parent may be a site too.
 *
 * Three weighted sums of the parents' positions give an origin and two axes, a and b. The kind says what is
 * added to the origin. */
#ifndef CLUSTERPAIR_SITES_H
#define CLUSTERPAIR_SITES_H

typedef enum {
    CP_SITE_AVERAGE,      /* nothing */
    CP_SITE_OUT_OF_PLANE, /* offset[2] times a x b */
    CP_SITE_LOCAL_FRAME,  /* the offset, in the right-handed frame with x along a and z along a x b */
    CP_SITE_SYMMETRY,     /* the rotation times a, plus the offset */
    CP_SITE_BOX_SYMMETRY  /* the same, in fractions of the box's vectors */
} cp_site_kind;

typedef struct {
    int atom;
    double weights[3]; /* in the origin, in a and in b */
} cp_site_parent;

typedef struct {
    cp_site_kind kind;
    int atom;
    int first_parent, parent_count; /* among the topology's site_parents */
    double offset[3], rotation[3][3];
} cp_site;

#endif
