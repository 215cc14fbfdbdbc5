/* Where a site lies beside its origin, given its two axes, and the chain rule back to those.
 *
 * Several programs hold these functions, and which of them spreads the forces may depend on the user's reads.
 * So every multiply-add is written out, which leaves a compiler nothing to fuse in one program and not in
 * another. */

#if SITE_KINDS

typedef struct {
    real3 first, second;
} Axes;

typedef struct {
    int kind;
    __global const mixed *numbers;
    __global const Box *box;
} SiteRule;

/* Kinds that the System lacks are not compiled. */
#define IS_KIND(rule, name) ((SITE_KINDS >> (name) & 1) && (rule).kind == (name))
#define IS_SYMMETRY(rule) (IS_KIND(rule, SITE_SYMMETRY) || IS_KIND(rule, SITE_BOX_SYMMETRY))

INLINE real3 rule_vector(SiteRule rule, int place) {
    return convert_real3(vload3(0, rule.numbers + place));
}

INLINE real3 rotation_row(SiteRule rule, int row) {
    return rule_vector(rule, RULE_ROTATION + 3 * row);
}

INLINE real fused_dot(real3 a, real3 b) {
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z));
}

INLINE real3 combine(real3 shares, real3 x, real3 y, real3 z) {
    return fma((real3)shares.x, x, fma((real3)shares.y, y, shares.z * z));
}

/* With the rounding of one product added back, so that equal vectors give exactly zero. */
INLINE real3 fused_cross(real3 a, real3 b) {
    const real3 product = a.zxy * b.yzx;
    return fma(a.yzx, b.zxy, -product) + fma(-a.zxy, b.yzx, product);
}

/* A vector without length has no direction. Both members are then zero. */
typedef struct {
    real3 unit;
    real inverse_length;
} Direction;

INLINE Direction direction_of(real3 vector) {
    const real squared = fused_dot(vector, vector), inverse = squared < FLT_MIN ? 0 : rsqrt(squared);
    return (Direction){vector * inverse, inverse};
}

/* Adds to `pull` what a pull on the unit vector does to the vector. */
INLINE real3 add_turning_pull(real3 pull, Direction direction, real3 on_unit) {
    const real3 sideways = fma((real3)(-fused_dot(direction.unit, on_unit)), direction.unit, on_unit);
    return fma(sideways, (real3)direction.inverse_length, pull);
}

INLINE Axes pull_on_factors(Axes axes, real3 on_cross_product) {
    return (Axes){fused_cross(axes.second, on_cross_product), fused_cross(on_cross_product, axes.first)};
}

INLINE real3 offset_of_site(SiteRule rule, Axes axes) {
    const real3 offset = rule_vector(rule, RULE_OFFSET), normal = fused_cross(axes.first, axes.second);
    if (IS_KIND(rule, SITE_OUT_OF_PLANE))
        return offset.z * normal;
    if (IS_KIND(rule, SITE_LOCAL_FRAME)) {
        const real3 x = direction_of(axes.first).unit, z = direction_of(normal).unit;
        return combine(offset, x, fused_cross(z, x), z);
    }
    if (!IS_SYMMETRY(rule))
        return 0;
    const bool is_in_box = IS_KIND(rule, SITE_BOX_SYMMETRY);
    const real3 point = is_in_box ? transform(axes.first, rule.box->inverse) : axes.first;
    const real3 image =
        offset + (real3)(fused_dot(rotation_row(rule, 0), point), fused_dot(rotation_row(rule, 1), point),
                         fused_dot(rotation_row(rule, 2), point));
    return is_in_box ? transform(image, rule.box->vectors) : image;
}

/* The gradients of force . offset_of_site. */
INLINE Axes pull_on_axes(SiteRule rule, Axes axes, real3 force) {
    const real3 offset = rule_vector(rule, RULE_OFFSET);
    if (IS_KIND(rule, SITE_OUT_OF_PLANE))
        return pull_on_factors(axes, offset.z * force);
    if (IS_KIND(rule, SITE_LOCAL_FRAME)) {
        const Direction x = direction_of(axes.first), z = direction_of(fused_cross(axes.first, axes.second));
        const Axes through_y = pull_on_factors((Axes){z.unit, x.unit}, offset.y * force);
        const real3 on_z = fma((real3)offset.z, force, through_y.first);
        const real3 on_x = fma((real3)offset.x, force, through_y.second);
        const Axes through_z = pull_on_factors(axes, add_turning_pull((real3)0, z, on_z));
        return (Axes){add_turning_pull(through_z.first, x, on_x), through_z.second};
    }
    if (!IS_SYMMETRY(rule))
        return (Axes){(real3)0, (real3)0};
    const bool is_in_box = IS_KIND(rule, SITE_BOX_SYMMETRY);
    const real3 on_point = combine(is_in_box ? transform_transposed(force, rule.box->vectors) : force,
                                   rotation_row(rule, 0), rotation_row(rule, 1), rotation_row(rule, 2));
    return (Axes){is_in_box ? transform_transposed(on_point, rule.box->inverse) : on_point, (real3)0};
}

#endif
