/* A force's function is written as a term is, but is compiled for these types. */
typedef struct {
    __global const wide *uniforms, *table;
} FunctionData;
