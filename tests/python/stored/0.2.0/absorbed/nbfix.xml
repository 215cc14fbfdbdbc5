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
		<Force alpha="3.6" clusterPairVersion="1" combinationRule="2" coulombModifier="0" cutoff=".9" cutoffElectrostatics="0" dispersionCorrection="1" ewaldEvaluation="0" ewaldTolerance=".0005" exceptionsUsePeriodic="0" exclusionsUseReactionField="0" forceGroup="2" includeDirectSpace="1" ljAlpha="0" ljCutoff="0" ljModifier="0" ljnx="0" ljny="0" ljnz="0" ljpmeGridRule="0" method="4" name="NonbondedForce" nx="40" ny="42" nz="44" recipForceGroup="-1" rfDielectric="78.3" switchingDistance=".5" type="ClusterPairForce" useSwitchingFunction="1" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps="0" ljType="2" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" ljType="1" q=".1" sig=".3"/>
				<Particle eps="0" ljType="2" q="-.1" sig=".3"/>
				<Particle eps="0" q=".1" sig=".3"/>
				<Particle eps="0" ljType="1" q="-.1" sig=".3"/>
				<Particle eps="0" ljType="2" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="-.005" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
			</Exceptions>
			<Absorption customForcesLeft="0" editedSource="" hasTerm="1" usesTable="1">
				<Setting setter="addException" value="2"/>
				<Setting setter="setCutoffDistance" value=".9"/>
				<Setting setter="setIncludeDirectSpace" value="1"/>
				<Setting setter="setNonbondedMethod" value="2"/>
				<Setting setter="setParticleParameterOffset" value="0"/>
				<Setting setter="setSwitchingDistance" value=".5"/>
				<Setting setter="setUseDispersionCorrection" value="1"/>
				<Setting setter="setUseSwitchingFunction" value="1"/>
			</Absorption>
			<TypeTable numTypes="3">
				<Pair c12="4.719785868815697e-06" c4="0" c6=".0021735023604699554" t1="0" t2="0"/>
				<Pair c12="5.5910013683397705e-06" c4="0" c6=".0023957186175700114" t1="0" t2="1"/>
				<Pair c12="6.821534525887763e-06" c4="0" c6=".0031424617003346276" t1="0" t2="2"/>
				<Pair c12="5.400215601752929e-06" c4="0" c6=".002580926386074297" t1="1" t2="1"/>
				<Pair c12="5.105602503645409e-06" c4="0" c6=".0023518759805977877" t1="1" t2="2"/>
				<Pair c12="6.6970936228873345e-06" c4="0" c6=".0038873110820235902" t1="2" t2="2"/>
			</TypeTable>
		</Force>
		<Force energy="2*((0.35/r)^12-(0.35/r)^6)" forceGroup="0" name="CustomBondForce" type="CustomBondForce" usesPeriodic="0" version="3">
			<PerBondParameters/>
			<GlobalParameters/>
			<EnergyParameterDerivatives/>
			<Bonds>
				<Bond p1="0" p2="1"/>
			</Bonds>
		</Force>
	</Forces>
</System>
