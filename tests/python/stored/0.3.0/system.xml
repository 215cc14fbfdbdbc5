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
		<Force alpha="0" clusterPairVersion="3" combinationRule="2" coulombModifier="2" cutoff="1" cutoffElectrostatics="1" dispersionCorrection="1" ewaldEvaluation="1" ewaldTolerance=".0005" exceptionsUsePeriodic="0" exclusionsUseReactionField="1" forceGroup="2" includeDirectSpace="1" ljAlpha="0" ljCutoff=".8" ljModifier="4" ljnx="0" ljny="0" ljnz="0" ljpmeGridRule="1" method="2" name="stored" nx="0" ny="0" nz="0" recipForceGroup="-1" rfDielectric="78.3" switchingDistance=".6" type="ClusterPairForce" useSwitchingFunction="0" version="4">
			<GlobalParameters>
				<Parameter default=".25" name="progress"/>
			</GlobalParameters>
			<ParticleOffsets>
				<Offset eps="0" parameter="progress" particle="3" q=".4" sig="0"/>
			</ParticleOffsets>
			<ExceptionOffsets>
				<Offset eps=".3" exception="0" parameter="progress" q=".1" sig=".02"/>
			</ExceptionOffsets>
			<Particles>
				<Particle eps=".5" q=".3" sig=".25"/>
				<Particle eps=".5" ljType="1" q="-.3" sig=".25"/>
				<Particle eps=".5" ljType="2" q=".3" sig=".25"/>
				<Particle eps=".5" q="-.3" sig=".25"/>
				<Particle eps=".5" ljType="1" q=".3" sig=".25"/>
				<Particle eps=".5" ljType="2" q="-.3" sig=".25"/>
				<Particle eps=".5" q=".3" sig=".25"/>
				<Particle eps=".5" ljType="1" q="-.3" sig=".25"/>
			</Particles>
			<Exceptions>
				<Exception eps=".2" p1="0" p2="1" q="-.05" sig=".3"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
			</Exceptions>
			<TypeTable numTypes="3">
				<Pair c12="1.5118216247002567e-06" c4=".012034552406761496" c6=".0010275591132430683" t1="0" t2="0"/>
				<Pair c12="1.949556571731589e-06" c4=".012713610492139447" c6=".0015416224125869493" t1="0" t2="1"/>
				<Pair c12="1.4859311032700376e-06" c4=".018560109331469198" c6=".001495820601349965" t1="0" t2="2"/>
				<Pair c12="1.3118314520104855e-06" c4=".014851909744316352" c6=".0017884287034284044" t1="1" t2="1"/>
				<Pair c12="1.4162627926708685e-06" c4=".01852763570287386" c6=".0012186182632694048" t1="1" t2="2"/>
				<Pair c12="1.5495936876730596e-06" c4=".015412268555474342" c6=".0014031129864471293" t1="2" t2="2"/>
			</TypeTable>
		</Force>
	</Forces>
</System>
