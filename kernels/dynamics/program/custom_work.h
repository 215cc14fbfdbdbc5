/* The scalars of a launch of custom.cl, and how much one launch takes. The includer defines `wide`. */

#define MAX_LAUNCH_UNIFORMS 48
#define MAX_LAUNCH_FORCES 32
#define MAX_LAUNCH_DRAWS 4

/* Stands for a row of the kept forces. */
#define IN_HOST_BUFFER (-1)

/* In the order of their use. A uniform is a part of a formula that is the same for all atoms. */
typedef struct {
    int first_randoms[MAX_LAUNCH_DRAWS], force_rows[MAX_LAUNCH_FORCES];
    int leaves_momentum;
    REALS_FOLLOW; /* here of the type `wide` */
    wide uniforms[MAX_LAUNCH_UNIFORMS];
} CustomWork;
