/* NVIDIA's driver compiles one program at a time in a process, whatever its threads. But processes share its
 * cache on disk, so others can fill that meanwhile. Nothing else comes back from them. */
#ifndef CLUSTERPAIR_DEVICE_HELPERS_H
#define CLUSTERPAIR_DEVICE_HELPERS_H

#include "device/program.h"

/* Resolves CP_USUAL_HELPERS. */
int cp_count_helpers(const Device *device, int wanted);

/* Compiles the programs onto the runtime's shelf, in their order. If one takes long, helpers share the rest,
 * and those are then quick to compile. No thread or process outlasts the call. */
cp_status cp_compile_with_helpers(const Runtime *runtime, const ProgramText *programs, int count,
                                  cp_helpers helpers);

#endif
