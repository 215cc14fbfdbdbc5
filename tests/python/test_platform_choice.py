"""The default platform under `enable`, and requests for CUDA and HIP. Each script has its own process."""

from pathlib import Path

import openmm
import pytest

from platform_support import AMD, LOAD_MOCK, RUN, machine, needs_a_cpu_alone, run

IMPORT = LOAD_MOCK + "import clusterpair\n"
ONE_LINE = "the request for {} runs through OpenCL"
# The start of a script, and the command in front of it.
each_way = pytest.mark.parametrize(
    ("start", "command"),
    [(IMPORT + "clusterpair.enable(redirect=True)\n", []), (LOAD_MOCK, [*RUN, "--redirect"])],
    ids=["enable", "run"],
)


@needs_a_cpu_alone
def test_opencl_becomes_the_default_if_it_has_a_gpu(mock):
    script = """
before = names()
assert create().getPlatform().getName() == "CUDA"
clusterpair.enable()
assert_on_engine(create())
assert_on_engine(app.Simulation(app.Topology(), system, openmm.VerletIntegrator(1)).context)
assert value(create(fastest(), {"Precision": "mixed", "DeviceIndex": "0"}), "Precision") == "mixed"

Platform.getPlatform("CUDA").setPropertyDefaultValue("Precision", "mixed")
assert value(create(), "Precision") == "mixed"
Platform.getPlatform("OpenCL").setPropertyDefaultValue("Precision", "double")
assert value(create(), "Precision") == "double"

for _ in range(2):
    assert create(Platform.getPlatform("CUDA")).getPlatform().getName() == "CUDA"
clusterpair.disable()
assert names() == before and create().getPlatform().getName() == "CUDA"
"""
    messages = run(IMPORT + script, **machine(mock))
    assert messages.count("uses the CUDA platform") == 1 and "redirect=True" in messages


@needs_a_cpu_alone
def test_run_makes_opencl_the_fastest_too(mock):
    script = """
Platform.loadPluginsFromDirectory(os.path.dirname(os.environ["MOCK"]))
context = create(fastest())
assert_on_engine(context)
assert_right_energy(context)
"""
    run(script, *RUN, "--require-engine", **machine(mock))


@needs_a_cpu_alone
@each_way
@pytest.mark.parametrize("other_gpu", [None, "Intel(R) Corporation"])
def test_a_card_that_opencl_does_not_see_is_kept(mock, start, command, other_gpu):
    script = """
cuda = Platform.getPlatform("CUDA")
for context in create(), create(fastest()), create(cuda, {"Precision": "mixed"}):
    assert context.getPlatform().getName() == "CUDA"
    assert_right_energy(context)
assert cuda.getDevices()[0]["DeviceName"] == "mock"
os.environ["MOCK_CARD"] = "busy"
assert_refused("the card is busy", cuda)
"""
    messages = run(start + script, *command, **machine(mock, other_gpu))
    assert messages.count("OpenCL has no driver for this card") == 1 and "runs through" not in messages


@needs_a_cpu_alone
def test_an_amd_gpu_does_not_replace_a_cuda_card_that_opencl_lacks(mock):
    script = """
os.environ["MOCK_PLATFORM"] = "HIP"
Platform.loadPluginLibrary(os.environ["MOCK"])
clusterpair.enable()
assert {"CUDA", "HIP"} < set(names()) and fastest().getName() != "OpenCL"
os.environ["MOCK_CARD"] = "missing"
clusterpair.enable()
assert fastest().getName() == "OpenCL"
"""
    run(IMPORT + script, **machine(mock, AMD))


@needs_a_cpu_alone
@each_way
def test_a_laptops_card_is_taken_and_not_its_integrated_gpu(mock, start, command):
    script = """
opencl = Platform.getPlatform("OpenCL")
for platform in [], [fastest()], [Platform.getPlatform("CUDA")], [opencl], [Platform.getPlatform("HIP")]:
    context = create(*platform)
    assert value(context, "OpenCLPlatformIndex") == "1", platform
    assert_on_engine(context)
for platform in fastest(), opencl:
    assert value(create(platform, {"OpenCLPlatformIndex": "0"}), "OpenCLPlatformIndex") == "0"
opencl.setPropertyDefaultValue("OpenCLPlatformIndex", "0")
assert value(create(), "OpenCLPlatformIndex") == "0"
"""
    run(start + script, *command, **machine(mock, MOCK_INTEL="integrated", POCL_DEVICES="cpu cpu"))


@needs_a_cpu_alone
@pytest.mark.parametrize(("kind", "driver"), [("integrated", "1"), ("discrete", "0")])
def test_opencl_by_name_keeps_its_choice_of_a_discrete_gpu(mock, kind, driver):
    script = f"""
opencl = Platform.getPlatform("OpenCL")
clusterpair.enable()
assert value(create(), "OpenCLPlatformIndex") == "1"
assert value(create(opencl), "OpenCLPlatformIndex") == "{driver}"
clusterpair.disable()
assert value(create(opencl), "OpenCLPlatformIndex") == "0"
"""
    run(IMPORT + script, **machine(mock, MOCK_INTEL=kind, POCL_DEVICES="cpu cpu"))


@needs_a_cpu_alone
def test_run_takes_opencl_if_cuda_has_no_card(mock):
    script = "assert_right_energy(create())"
    run(LOAD_MOCK + script, *RUN, "--require-engine", **machine(mock, None, MOCK_CARD="missing"))


STAYING = """
born, ellipsoids, torch = openmm.GBSAOBCForce(), openmm.GayBerneForce(), mock_force("TorchForce")
for charge in (1, -1):
    born.addParticle(charge, 0.15, 0.8)
    ellipsoids.addParticle(0.3, 1, -1, -1, 0.3, 0.3, 0.3, 1, 1, 1)

def with_force(added):
    while system.getNumForces() > 1:
        system.removeForce(1)
    system.addForce(openmm.XmlSerializer.clone(added))

def in_variable(inner):
    holder = openmm.CustomCVForce("inner")
    holder.addCollectiveVariable("inner", openmm.XmlSerializer.clone(inner))
    return holder

def in_transfer(inner):
    holder = openmm.ATMForce("u0")
    for each in force, inner:
        holder.addForce(openmm.XmlSerializer.clone(each))
    for _ in range(2):
        holder.addParticle()
    return holder

def add_torch_kernels(*platforms):
    for name in platforms:
        ctypes.CDLL(os.environ["MOCK"]).add_torch_kernel(name.encode())
"""


@needs_a_cpu_alone
@each_way
def test_a_system_that_the_engine_would_slow_stays(mock, start, command):
    """The kernels come late, as a plugin's do if the script loads it. The inner Contexts must be silent."""
    script = """
add_torch_kernels("CUDA", "OpenCL")
cuda, requested = Platform.getPlatform("CUDA"), {"CudaPrecision": "mixed", "DeterministicForces": "true"}
with_force(torch)
assert create(cuda).getPlatform().getName() == "CUDA"
import clusterpair
clusterpair.enable(redirect=True)  # for the fastest platform to learn of them

for slow in ellipsoids, torch:
    for added in slow, in_variable(slow), in_transfer(slow), in_variable(in_transfer(in_variable(slow))):
        with_force(added)
        assert create().getPlatform().getName() == "CUDA"
        for platform in fastest(), cuda:
            context = create(platform, requested)
            context.reinitialize(preserveState=True)
            assert context.getPlatform().getName() == "CUDA"
            assert (value(context, "Precision"), value(context, "DeterministicForces")) == ("mixed", "true")
assert "TorchForce" in clusterpair.describe(context)[0]["reason"]
with_force(torch)
assert_on_engine(create(Platform.getPlatform("OpenCL")))
with_force(born)
assert_on_engine(create())
"""
    lines = run(start + STAYING + script, *command, **machine(mock)).splitlines()
    assert [line for line in lines if "never ran" not in line] == [
        "ClusterPair: a Context stays on CUDA, because its TorchPlugin::TorchForce has another plugin's GPU "
        "kernels.",
        "ClusterPair: a Context stays on CUDA, because the engine has no kernel for its GayBerneForce.",
    ]


@needs_a_cpu_alone
def test_a_system_goes_where_it_can_run(mock):
    script = """
with_force(torch)
add_torch_kernels("OpenCL")
clusterpair.enable()
assert_on_engine(create())
add_torch_kernels("CUDA")
assert create().getPlatform().getName() == "CUDA"
os.environ["MOCK_CARD"] = "busy"
assert_on_engine(create(fastest()))
del os.environ["MOCK_CARD"]
clusterpair.accelerate(system)
assert create().getPlatform().getName() == "CUDA"
extended = clusterpair.ClusterPairForce.cast(system.getForce(0))
extended.setCombinationRule(extended.Geometric)
assert_on_engine(create())
"""
    run(IMPORT + STAYING + script, **machine(mock))


@needs_a_cpu_alone
def test_the_fastest_platform_has_a_kernel_that_only_cuda_has(mock):
    script = """
with_force(torch)
add_torch_kernels("CUDA", "Reference")
clusterpair.enable()
assert create(fastest()).getPlatform().getName() == "CUDA"
os.environ["MOCK_CARD"] = "busy"
assert create().getPlatform().getName() == "Reference"
"""
    run(IMPORT + STAYING + script, **machine(mock))


@needs_a_cpu_alone
def test_forces_on_the_cpu_go_with_the_engine(mock):
    script = """
clusterpair.enable()
system.addForce(openmm.PythonForce(print))
system.addForce(mock_force("PlumedForce"))
system.addForce(mock_force("SteeringForce"))
entries = clusterpair.describe(create(), everything=True)
assert [entry["engine"] for entry in entries] == ["clusterpair", *3 * ["openmm"], *2 * ["clusterpair"]]
for entry, kind in zip(entries[1:], ["PythonForce", "PlumedPlugin::PlumedForce", "SteeringForce"]):
    assert (entry["kind"], entry["reason"]) == (kind, "it is computed on the CPU")
"""
    assert run(IMPORT + script, **machine(mock)) == ""


@needs_a_cpu_alone
@pytest.mark.parametrize("card", ["that OpenCL sees", "missing"])
def test_installed_cuda_is_redirected(mock, card):
    script = """
before = names()
Platform.getPlatform("CUDA").setPropertyDefaultValue("Precision", "mixed")
for _ in range(2):
    clusterpair.enable(redirect=True)
assert names()[: len(before)] == before
context = create(Platform.getPlatform(before.index("CUDA")), {"DeviceIndex": "0"})
assert_on_engine(context)
assert value(context, "Precision") == "mixed"
clusterpair.disable()
assert names() == before and Platform.getPlatform("CUDA").getSpeed() == 100
"""
    variables = machine(mock, None, MOCK_CARD=card) if card == "missing" else machine(mock)
    assert ONE_LINE.format("CUDA") in run(IMPORT + script, **variables)


AMD_CARDS = """
import clusterpair
clusterpair.enable(redirect=True)
hip = Platform.getPlatform("HIP")

def show(hip=None, cuda=None, ordinal=None):
    variables = {"HIP_VISIBLE_DEVICES": hip, "CUDA_VISIBLE_DEVICES": cuda, "GPU_DEVICE_ORDINAL": ordinal}
    for name, listed in variables.items():
        os.environ.pop(name, None)
        if listed is not None:
            os.environ[name] = listed

def card(index=""):
    return value(create(hip, {"DeviceIndex": index}), "DeviceIndex")
"""


@needs_a_cpu_alone
def test_hip_numbers_the_cards_as_amds_runtime_does(mock):
    """OpenCL has two cards, which under GPU_DEVICE_ORDINAL are some of the runtime's four."""
    script = """
for variables, index, expected in [
    (dict(hip="1,0"), "", "1"),
    (dict(hip="1,0"), "1", "0"),
    (dict(hip="1,1,0"), "0,1", "1,0"),
    (dict(cuda="1"), "0", "1"),
    (dict(hip="0", cuda="1"), "", "0"),
    (dict(hip="GPU-a1a1a1a1a1a1a1a1"), "", "1"),
    (dict(cuda="0,GPU-a1"), "1", "1"),
    (dict(hip="1", cuda="0,1", ordinal="0,1"), "", "1"),
    (dict(cuda="2,3", ordinal="2,3"), "1", "1"),
    (dict(hip="GPU-a3", ordinal="3,2"), "", "0"),
    (dict(hip="2", ordinal="GPU-a3,GPU-a2"), "", "1"),
    (dict(ordinal="3,2"), "2", "1"),
]:
    show(**variables)
    assert card(index) == expected, variables
for variables, index, message in [
    (dict(hip="1,0"), "2", "HIP_VISIBLE_DEVICES lists 2"),
    (dict(cuda="1,7,0"), "1", "CUDA_VISIBLE_DEVICES lists 1"),
    (dict(hip="-1"), "", "lists 0"),
    (dict(hip="", cuda="1"), "", "HIP_VISIBLE_DEVICES lists 0"),
    (dict(hip="GPU-ff"), "", "lists 0"),
    (dict(hip="0"), "first", "DeviceIndex is first"),
    (dict(hip="0", ordinal="2,3"), "", "GPU_DEVICE_ORDINAL hides card 0"),
]:
    show(**variables)
    assert_refused(message, hip, {"DeviceIndex": index})

os.environ["MOCK_HSA_FAILS"] = "1"
show(hip="GPU-a2", ordinal="GPU-a3,GPU-a2")
assert card() == "1"
show(hip="GPU-a1")
assert_refused("cannot tell which card is GPU-a1", hip)
"""
    run(AMD_CARDS + script, **machine(mock, AMD, POCL_DEVICES="cpu cpu"))


@needs_a_cpu_alone
def test_a_rank_gets_its_own_amd_card_or_stays_on_hip(mock):
    script = """
show(cuda="1", ordinal="0,1")
first = create()
for context in first, create(fastest()), create(first.getPlatform()):
    assert_on_engine(context)
    assert value(context, "DeviceIndex") == "1"
show(hip="2", ordinal="0,1")
for context in create(), create(hip):
    assert context.getPlatform().getName() == "HIP"
"""
    variables = machine(mock, AMD, MOCK_PLATFORM="HIP", POCL_DEVICES="cpu cpu")
    assert run(LOAD_MOCK + AMD_CARDS + script, **variables).count("GPU_DEVICE_ORDINAL hides card 2") == 1


@needs_a_cpu_alone
def test_a_context_that_would_have_been_cudas_answers_to_its_names(mock):
    script = """
clusterpair.enable()
Platform.getPlatform("CUDA").setPropertyDefaultValue("Precision", "mixed")
first = create()
assert value(first, "CudaPrecision") == value(first, "OpenCLPrecision") == "mixed"
for platform in fastest(), first.getPlatform():
    context = create(platform, {"CudaDeviceIndex": "0", "CudaDeterministicForces": "true"})
    assert_on_engine(context)
    assert (value(context, "Precision"), value(context, "DeterministicForces")) == ("mixed", "true")
properties = {name: value(first, name) for name in first.getPlatform().getPropertyNames()}
assert_on_engine(create(Platform.getPlatform(first.getPlatform().getName()), properties))
"""
    assert run(IMPORT + script, **machine(mock)) == ""


@pytest.mark.parametrize(("name", "prefix"), [("CUDA", "Cuda"), ("HIP", "Hip")])
def test_redirect_translates_the_properties(name, prefix):
    script = f"""
import clusterpair
before = names()
clusterpair.enable(redirect=True)
platform = Platform.getPlatformByName("{name}")
assert platform.getName() == "{name}" and platform.getDevices()[0]["DeviceIndex"] == "0"
platform.setPropertyDefaultValue("DeterministicForces", "true")
properties = dict({prefix}Precision="double", DeviceIndex="0", UseBlockingSync="false")
properties["DisablePmeStream"] = "true"
context = create(platform, properties)
context.reinitialize(preserveState=True)
simulation = app.Simulation(app.Topology(), system, openmm.VerletIntegrator(1), platform, properties)
for each in context, simulation.context:
    assert_on_engine(each)
    assert (value(each, "Precision"), value(each, "DisablePmeStream")) == ("double", "true")
    assert (value(each, "{prefix}Precision"), value(each, "{prefix}DeviceIndex")) == ("double", "0")
    assert value(each, "DeterministicForces") == value(each, "{prefix}DeterministicForces") == "true"
    for name in platform.getPropertyNames():
        assert value(each, name) == platform.getPropertyValue(each, name)
assert platform.getPropertyValue(context, "{prefix}DeviceName") == value(context, "DeviceName")
assert_right_energy(context)
assert_refused("Threads", platform, dict(Threads="1"))
assert_refused("DeviceIndex", platform, dict(DeviceIndex="99"))
clusterpair.disable()
assert names() == before
"""
    (line,) = run(script).splitlines()
    assert ONE_LINE.format(name) in line and "double precision" in line


def test_redirect_reaches_the_default_platform_and_nested_contexts():
    script = """
import clusterpair
clusterpair.enable(redirect=True)
os.environ["OPENMM_DEFAULT_PLATFORM"] = "CUDA"
assert_on_engine(create())
holder = openmm.CustomCVForce("0*energy")
holder.addCollectiveVariable("energy", openmm.NonbondedForce(force))
system.addForce(holder)
context = create(Platform.getPlatform("CUDA"), {"DeterministicForces": "true"})
assert [entry["engine"] for entry in clusterpair.describe(context)] == 2 * ["clusterpair"]
"""
    run(script)


def test_run_redirects_a_program_whose_plugin_directory_lacks_the_plugin(tmp_path):
    stock = Path(openmm.version.openmm_library_path, "plugins", "libOpenMMOpenCL.so")
    (tmp_path / stock.name).symlink_to(stock)
    command = [*RUN, "--redirect", "--require-engine"]
    script = "assert_right_energy(create(Platform.getPlatformByName('CUDA'), {'Precision': 'double'}))"
    assert ONE_LINE.format("CUDA") in run(script, *command, OPENMM_PLUGIN_DIR=tmp_path)


@pytest.mark.parametrize("derivative", [False, True])
def test_the_minimizers_own_context_is_silent(derivative):
    """Forces this large send OpenMM's minimizer to the CPU."""
    script = f"""
import os
import clusterpair
os.environ["CLUSTERPAIR_STEP"] = "0"
clusterpair.enable()
for particle in range(2):
    force.setParticleParameters(particle, 0, 0.3, 1)
if {derivative}:
    clusterpair.accelerate(system)
    force = clusterpair.ClusterPairForce.cast(system.getForce(0))
    force.addGlobalParameter("scale", 0)
    force.addParticleParameterOffset("scale", 0, 1, 0, 0)
    force.addEnergyParameterDerivative("scale")
context = create(Platform.getPlatform("OpenCL"))
context.setPositions([(0, 0, 0), (0.02, 0, 0)])
openmm.LocalEnergyMinimizer.minimize(context)
assert_on_engine(context)
assert context.getState(energy=True).getPotentialEnergy()._value < 1
create(Platform.getPlatform("Reference"))
"""
    messages = run(script)
    assert "CPU" not in messages and "uses the Reference platform" in messages


@pytest.mark.gpu
def test_a_real_gpu_is_the_default():
    script = """
import clusterpair
clusterpair.enable()
assert_on_engine(create())
clusterpair.enable(redirect=True)
assert_on_engine(create(Platform.getPlatform("CUDA")))
"""
    run(script)


@pytest.mark.gpu
def test_a_real_gpu_takes_openmmtools():
    pytest.importorskip("openmmtools")
    script = """
import clusterpair
from openmmtools import cache, states, utils
state = states.ThermodynamicState(system, 300 * openmm.unit.kelvin)
for redirect, platform in [(False, utils.get_fastest_platform), (True, lambda: Platform.getPlatform("CUDA"))]:
    clusterpair.enable(redirect)
    assert_on_engine(cache.ContextCache(platform(), {"Precision": "mixed"}).get_context(state)[0])
"""
    run(script)
