"""Contexts on the engine share a cl_context. test_host_sharing.py checks their bits, also in threads."""

import pytest

from platform_support import LOAD_MOCK, RUN, machine, needs_a_cpu_alone, run

COUNTING = """
import clusterpair
made = ctypes.CDLL(os.environ["MOCK"]).take_context_count
openCL = Platform.getPlatformByName("OpenCL")
"""


@needs_a_cpu_alone
@pytest.mark.parametrize(
    ("start", "platform", "command"),
    [
        ("clusterpair.enable()", "openCL", []),
        (LOAD_MOCK + "clusterpair.enable()", "", []),
        ("clusterpair.enable(redirect=True)", "Platform.getPlatformByName('CUDA')", []),
        ("clusterpair.accelerate(system)", "openCL", []),
        ("", "openCL", RUN),
    ],
)
def test_one_is_kept_from_the_first_context_to_the_last(mock, start, platform, command):
    script = f"""{start}
contexts = [create({platform}) for _ in range(3)]
assert len({{tuple(value(each, name) for name in openCL.getPropertyNames()) for each in contexts}}) == 1
del contexts[0]
contexts[0].reinitialize(preserveState=True)
contexts.append(create({platform}))
for context in contexts:
    assert_on_engine(context)
    assert_right_energy(context)
assert made() == 1
del context, contexts
assert_right_energy(create({platform}))
assert made() == 1
"""
    run(COUNTING + script, *command, **machine(mock))


@needs_a_cpu_alone
def test_only_like_requests_for_the_engine_on_one_device_share(mock):
    script = """
def count(**properties):
    contexts.extend(create(openCL, properties) for _ in range(2))
    assert all(value(contexts[-1], name) == given for name, given in properties.items())
    assert_right_energy(contexts[-1])
    return made()

contexts = []
assert count() == 2
clusterpair.enable()
assert (count(), count(), count(DeviceIndex="1"), count(DisablePmeStream="true")) == (1, 0, 1, 1)
assert count(DeviceIndex="0,1") == 4
openCL.setPropertyDefaultValue("Precision", "mixed")
assert count() == 1 and value(contexts[-1], "Precision") == "mixed"
assert_refused("Illegal value for DeviceIndex", openCL, {"DeviceIndex": "2"})
clusterpair.disable()
assert count() == 2
"""
    run(COUNTING + script, **machine(mock, POCL_DEVICES="cpu cpu"))


def test_a_refusal_is_openmms_and_leaves_the_others_sharing(mock):
    script = """
clusterpair.enable()
first, good, system = create(openCL), system, openmm.System()
for _ in range(2):
    system.addParticle(0)
for site in range(2):
    system.setVirtualSite(site, openmm.TwoParticleAverageSite(1 - site, 1 - site, 0.5, 0.5))
assert_refused("circular", openCL)
system = good
made()
assert_right_energy(create(openCL))
assert made() == 0
"""
    run(COUNTING + script, **machine(mock, None))


def test_threads_that_start_together_share_and_later_contexts_get_fewer_workers(mock):
    script = """
from concurrent.futures import ThreadPoolExecutor
clusterpair.enable()
with ThreadPoolExecutor(4) as pool:
    contexts = list(pool.map(create, 8 * [openCL]))
assert made() == 1
before = len(os.listdir("/proc/self/task"))
contexts.append(create(openCL))
assert len(os.listdir("/proc/self/task")) - before < 8
"""
    run(COUNTING + script, **machine(mock, None, OPENMM_CPU_THREADS=16))
