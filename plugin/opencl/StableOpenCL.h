// Included before every source here. OpenMM's copy of opencl.hpp wraps the provisional command-buffer
// extension, whose functions differ between releases of the C headers. Nothing here uses it.
#ifndef CLUSTERPAIR_STABLEOPENCL_H
#define CLUSTERPAIR_STABLEOPENCL_H

#include <CL/opencl.h>

#undef cl_khr_command_buffer
#undef cl_khr_command_buffer_mutable_dispatch

#endif
