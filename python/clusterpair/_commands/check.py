"""List the OpenCL devices, and compare the engine with OpenMM's Reference platform on a box of water."""

import argparse
import os
import re
import sys

import numpy as np
import openmm
from numpy.typing import NDArray
from openmm import app

from .. import __version__, accelerate, describe
from .._devices import Device, list_devices

# Relative, and several times the rounding of single precision.
TOLERANCE = 5e-5
OLDEST_POCL = 7

NO_DRIVER = """No OpenCL device was found. Install a driver:
  NVIDIA: the GPU driver includes one. In a container, also write the line
          libnvidia-opencl.so.1 to /etc/OpenCL/vendors/nvidia.icd.
  AMD:    ROCm's rocm-opencl-runtime.
  Intel:  intel-opencl-icd.
  No GPU: conda install -c conda-forge pocl-cpu
OpenMM from PyPI also needs the system's OpenCL loader: ocl-icd-libopencl1 on Debian and Ubuntu, else ocl-icd.
In a conda environment, the package ocl-icd-system makes the system's drivers visible.
If OCL_ICD_VENDORS is set, it must name a folder that holds the driver's .icd file."""
NO_PLATFORM = """OpenMM has not loaded its OpenCL platform.
If OPENMM_PLUGIN_DIR is set, it must name the folder that holds libOpenMMOpenCL.so."""
OLD_POCL = f"""OpenMM's kernels are known to crash on old versions of PoCL, such as this one.
Install a current one: conda install -c conda-forge "pocl-cpu>={OLDEST_POCL}.1\""""
POCL_METHOD = """With PoCL's other work-group methods, forces are wrong and OpenMM's minimizer crashes.
Before any run: export POCL_WORK_GROUP_METHOD=cbs"""
POCL_NOTE = (
    """PoCL needs POCL_WORK_GROUP_METHOD=cbs. Importing clusterpair sets it; for other programs, export it."""
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--platform-index", type=int, help="OpenCLPlatformIndex (default: OpenMM chooses)")
    parser.add_argument("--device-index", type=int, help="DeviceIndex (default: OpenMM chooses)")
    parser.add_argument("--precision", choices=["single", "mixed", "double"], default="single")


def main(arguments: argparse.Namespace) -> int:
    print(f"ClusterPair {__version__} with OpenMM {openmm.__version__}")
    devices = list_devices()
    for device in devices:
        print(
            f"Platform {device.platform_index}, device {device.device_index}: {device.name} "
            f"({'GPU' if device.is_gpu else 'CPU'}, {device.platform_name}, driver {device.driver_version})"
        )
    sys.stdout.flush()  # a driver may crash
    problem = _find_known_problem(devices, arguments.platform_index) or _compare(arguments)
    if problem:
        print(f"FAILED. {problem}", file=sys.stderr)
        return 1
    print("OK: the engine agrees with the Reference platform.")
    return 0


def _find_known_problem(devices: list[Device], platform_index: int | None) -> str | None:
    if not devices:
        return NO_DRIVER
    platforms = map(openmm.Platform.getPlatform, range(openmm.Platform.getNumPlatforms()))
    if "OpenCL" not in {platform.getName() for platform in platforms}:
        causes = [failure for failure in openmm.Platform.getPluginLoadFailures() if "MMOpenCL" in failure]
        return "\n".join([NO_PLATFORM, *causes])
    candidates = [device for device in devices if platform_index in (None, device.platform_index)]
    # OpenMM takes PoCL only if there is nothing else.
    if {device.platform_name for device in candidates} != {"Portable Computing Language"}:
        return None
    major_version = re.match(r"\d+", candidates[0].driver_version)
    if major_version and int(major_version[0]) < OLDEST_POCL:
        return OLD_POCL
    if os.environ["POCL_WORK_GROUP_METHOD"] != "cbs":
        return POCL_METHOD
    print(POCL_NOTE)
    return None


def _compare(arguments: argparse.Namespace) -> str | None:
    chosen = {
        "OpenCLPlatformIndex": arguments.platform_index,
        "DeviceIndex": arguments.device_index,
        "Precision": arguments.precision,
    }
    properties = {name: str(value) for name, value in chosen.items() if value is not None}
    system, positions = _water_box()
    _, expected_energy, expected_forces = _evaluate(system, positions, "Reference", {})
    accelerate(system)
    try:
        context, energy, forces = _evaluate(system, positions, "OpenCL", properties)
    except openmm.OpenMMException as error:
        return str(error)
    (description,) = describe(context)
    if description["engine"] != "clusterpair":
        return f"The engine did not run: {description['reason']}."
    force_error = np.linalg.norm(forces - expected_forces) / np.linalg.norm(expected_forces)
    energy_error = abs(energy / expected_energy - 1)
    print(f"Ran {len(forces)} atoms on {description['device']}, in {arguments.precision} precision.")
    print(f"Relative errors: force {force_error:.1e}, energy {energy_error:.1e} (limit {TOLERANCE:.0e})")
    if force_error < TOLERANCE and energy_error < TOLERANCE:
        return None
    return "The engine disagrees with the Reference platform. Do not use it with this device and driver."


def _water_box() -> tuple[openmm.System, openmm.unit.Quantity]:
    force_field = app.ForceField("amber14/tip3p.xml")
    modeller = app.Modeller(app.Topology(), [])
    modeller.addSolvent(force_field, boxSize=openmm.Vec3(2.3, 2.3, 2.3))
    system = force_field.createSystem(modeller.topology, app.PME, nonbondedCutoff=0.9)
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setPMEParameters(3.5, 32, 32, 32)  # both platforms then use one grid
    return system, modeller.positions


def _evaluate(
    system: openmm.System, positions: openmm.unit.Quantity, platform: str, properties: dict[str, str]
) -> tuple[openmm.Context, float, NDArray[np.float64]]:
    integrator = openmm.VerletIntegrator(0.002)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform), properties)
    context.setPositions(positions)
    state = context.getState(energy=True, forces=True)
    units = openmm.unit.md_unit_system
    return (
        context,
        state.getPotentialEnergy().value_in_unit_system(units),
        state.getForces(asNumpy=True).value_in_unit_system(units),
    )
