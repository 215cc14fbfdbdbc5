"""What the tests beside the rest of OpenMM share."""

import openmm


def plain_copy(system):
    """The System with OpenMM's NonbondedForce in place of each ClusterPairForce that uses no extension."""
    xml = openmm.XmlSerializer.serialize(system)
    return openmm.XmlSerializer.deserialize(xml.replace('type="ClusterPairForce"', 'type="NonbondedForce"'))
