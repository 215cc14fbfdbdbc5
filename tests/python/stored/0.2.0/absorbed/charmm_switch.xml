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
		<Force alpha="3.6" clusterPairVersion="1" combinationRule="0" coulombModifier="0" cutoff=".9" cutoffElectrostatics="0" dispersionCorrection="0" ewaldEvaluation="0" ewaldTolerance=".0005" exceptionsUsePeriodic="0" exclusionsUseReactionField="0" forceGroup="2" includeDirectSpace="1" ljAlpha="0" ljCutoff=".8" ljModifier="5" ljnx="0" ljny="0" ljnz="0" ljpmeGridRule="0" method="4" name="NonbondedForce" nx="40" ny="42" nz="44" recipForceGroup="-1" rfDielectric="78.3" switchingDistance=".5" type="ClusterPairForce" useSwitchingFunction="0" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps=".8999999999999999" q=".1" sig=".3"/>
				<Particle eps=".7" q="-.1" sig=".33999999999999997"/>
				<Particle eps=".5" q=".1" sig=".38"/>
				<Particle eps=".8999999999999999" q="-.1" sig=".3"/>
				<Particle eps=".7" q=".1" sig=".33999999999999997"/>
				<Particle eps=".5" q="-.1" sig=".38"/>
				<Particle eps=".8999999999999999" q=".1" sig=".3"/>
				<Particle eps=".7" q="-.1" sig=".33999999999999997"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="-.005" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
			</Exceptions>
			<Absorption customForcesLeft="0" editedSource="" hasTerm="1" usesTable="0">
				<Setting setter="addException" value="2"/>
				<Setting setter="setCutoffDistance" value=".9"/>
				<Setting setter="setIncludeDirectSpace" value="1"/>
				<Setting setter="setNonbondedMethod" value="2"/>
				<Setting setter="setParticleParameterOffset" value="0"/>
				<Setting setter="setSwitchingDistance" value=".5"/>
				<Setting setter="setUseDispersionCorrection" value="0"/>
				<Setting setter="setUseSwitchingFunction" value="0"/>
			</Absorption>
			<TypeTable numTypes="0"/>
		</Force>
	</Forces>
</System>
