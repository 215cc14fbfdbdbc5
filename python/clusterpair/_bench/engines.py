"""Contexts whose engine and device have been checked."""

import numpy as np
import openmm
from numpy.typing import NDArray

from .. import ClusterPairForce, describe, disable, enable, restore
from . import BenchmarkError
from .systems import Positions

PLATFORMS = {"opencl": "OpenCL", "cuda": "CUDA", "clusterpair": "OpenCL"}
TEMPERATURE = 300  # K


def in_order(engines: list[str]) -> list[str]:
    """ClusterPair last, since speed-ups are relative to the first."""
    return [engine for engine in PLATFORMS if engine in engines]


def system_for(engine: str, system: openmm.System) -> openmm.System:
    """The System itself, or a restored copy if it would bring the engine into a run of OpenMM's kernels."""
    if engine == "clusterpair" or not any(map(ClusterPairForce.isinstance, system.getForces())):
        return system
    plain = openmm.XmlSerializer.clone(system)
    restore(plain)
    return plain


def create_context(
    engine: str,
    system: openmm.System,
    positions: Positions,
    integrator: openmm.Integrator,
    properties: dict[str, str],
) -> openmm.Context:
    """CUDA ignores the properties that only OpenCL has."""
    if engine == "clusterpair":
        enable()
    try:
        context = openmm.Context(system, integrator, *_platform(PLATFORMS[engine], properties))
    finally:
        disable()
    _check_engine(engine, context)
    context.setPositions(positions)
    context.computeVirtualSites()
    return context


def _platform(name: str, properties: dict[str, str]) -> tuple[openmm.Platform, dict[str, str]]:
    platform = openmm.Platform.getPlatformByName(name)
    return platform, {key: value for key, value in properties.items() if key in platform.getPropertyNames()}


def _check_engine(engine: str, context: openmm.Context) -> None:
    kinds = ("NonbondedForce", "ClusterPairForce", "CustomNonbondedForce", "CustomGBForce", "GBSAOBCForce")
    entries = [entry for entry in describe(context, everything=True) if entry["kind"] in kinds]
    if not entries:
        raise BenchmarkError(
            "The System has no NonbondedForce or custom pair force, so there is nothing to compare."
        )
    for entry in entries:
        if (entry["engine"] == "clusterpair") != (engine == "clusterpair"):
            raise BenchmarkError(
                f"The {engine} run would use {entry['engine']}'s kernels: {entry['reason']}."
            )


def device_of(context: openmm.Context) -> str:
    return str(context.getPlatform().getPropertyValue(context, "DeviceName")).strip()


def default_engines(properties: dict[str, str]) -> tuple[list[str], str]:
    """The engines that can run on the chosen OpenCL device, and a note on CUDA if it cannot."""
    device = _probe("OpenCL", properties)
    try:
        cuda_device = _probe("CUDA", properties)
    except openmm.OpenMMException as error:
        return ["opencl", "clusterpair"], f"CUDA is left out: {error}"
    if cuda_device != device:
        return ["opencl", "clusterpair"], f"CUDA is left out: it would run on {cuda_device}, not on {device}"
    return list(PLATFORMS), ""


def _probe(platform_name: str, properties: dict[str, str]) -> str:
    system = openmm.System()
    system.addParticle(1)
    return device_of(
        openmm.Context(system, openmm.VerletIntegrator(1), *_platform(platform_name, properties))
    )


def forces_of(context: openmm.Context) -> NDArray[np.float64]:
    forces = context.getState(forces=True).getForces(asNumpy=True)
    return np.asarray(forces.value_in_unit_system(openmm.unit.md_unit_system))


def energy_of(context: openmm.Context) -> float:
    """The potential energy. This waits for the device."""
    energy = context.getState(energy=True).getPotentialEnergy()
    value = float(energy.value_in_unit_system(openmm.unit.md_unit_system))
    if not np.isfinite(value):
        raise BenchmarkError("The energy is not finite. Minimize the system, or take shorter steps.")
    return value


def relative_difference(forces: NDArray[np.float64], expected: NDArray[np.float64]) -> float:
    return float(np.linalg.norm(forces - expected) / np.linalg.norm(expected))
