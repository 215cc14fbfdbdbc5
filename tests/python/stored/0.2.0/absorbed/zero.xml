<?xml version="1.0" ?>
<System openmmVersion="8.6.1" type="System" version="1">
	<PeriodicBoxVectors>
		<A x="2.5" y="0" z="0"/>
		<B x="0" y="2.5" z="0"/>
		<C x="0" y="0" z="2.5"/>
	</PeriodicBoxVectors>
	<Particles>
		<Particle mass="10"/>
		<Particle mass="11"/>
		<Particle mass="12"/>
		<Particle mass="13"/>
		<Particle mass="14"/>
		<Particle mass="15"/>
		<Particle mass="16"/>
		<Particle mass="17"/>
	</Particles>
	<Constraints/>
	<Forces>
		<Force alpha="3.6" clusterPairVersion="1" combinationRule="0" coulombModifier="0" cutoff=".9" cutoffElectrostatics="0" dispersionCorrection="1" ewaldEvaluation="0" ewaldTolerance=".0005" exceptionsUsePeriodic="0" exclusionsUseReactionField="0" forceGroup="2" includeDirectSpace="1" ljAlpha="0" ljCutoff="0" ljModifier="0" ljnx="0" ljny="0" ljnz="0" ljpmeGridRule="0" method="4" name="NonbondedForce" nx="40" ny="42" nz="44" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="-1" type="ClusterPairForce" useSwitchingFunction="0" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps=".5" q=".1" sig=".3"/>
				<Particle eps=".5" q="-.1" sig=".3"/>
				<Particle eps=".5" q=".1" sig=".3"/>
				<Particle eps=".5" q="-.1" sig=".3"/>
				<Particle eps=".5" q=".1" sig=".3"/>
				<Particle eps=".5" q="-.1" sig=".3"/>
				<Particle eps=".5" q=".1" sig=".3"/>
				<Particle eps=".5" q="-.1" sig=".3"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="-.005" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
			</Exceptions>
			<Absorption customForcesLeft="0" editedSource="" hasTerm="0" usesTable="0"/>
			<TypeTable numTypes="0"/>
		</Force>
	</Forces>
</System>
