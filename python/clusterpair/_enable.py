"""Puts unchanged Systems on the engine."""

from ._library import c_int, call
from ._samplers import hooks


def enable(redirect: bool = False) -> None:
    """Make every Context that this process creates from now on use the engine. Systems stay as they are.

    OpenCL becomes the default platform in place of CUDA or HIP, if it has their card. With `redirect`, a
    platform that is looked up as CUDA or HIP from now on gives the same card through OpenCL. A System that
    the engine would slow, such as one with AMOEBA, stays on CUDA or HIP unless OpenCL is named.
    The multistate samplers of OpenMM and openmmtools advance their replicas together.
    """
    if not isinstance(redirect, int):
        raise TypeError(f"redirect must be True or False, not a {type(redirect).__name__}")
    call("OpenMM_ClusterPair_enable", c_int(bool(redirect)))
    hooks.request("enable")


def disable() -> None:
    """Undo `enable`. Contexts that exist stay as they are until they are reinitialized."""
    call("OpenMM_ClusterPair_disable")
    hooks.requests.discard("enable")
