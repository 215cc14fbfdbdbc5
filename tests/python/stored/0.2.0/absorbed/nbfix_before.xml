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
		<Force alpha="3.6" cutoff=".9" dispersionCorrection="1" ewaldTolerance=".0005" exceptionsUsePeriodic="0" forceGroup="2" includeDirectSpace="1" ljAlpha="0" ljnx="0" ljny="0" ljnz="0" method="4" name="NonbondedForce" nx="40" ny="42" nz="44" recipForceGroup="-1" rfDielectric="78.3" switchingDistance="-1" type="NonbondedForce" useSwitchingFunction="0" version="4">
			<GlobalParameters/>
			<ParticleOffsets/>
			<ExceptionOffsets/>
			<Particles>
				<Particle eps="0" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
				<Particle eps="0" q=".1" sig=".3"/>
				<Particle eps="0" q="-.1" sig=".3"/>
			</Particles>
			<Exceptions>
				<Exception eps="0" p1="0" p2="1" q="-.005" sig="1"/>
				<Exception eps="0" p1="2" p2="5" q="0" sig="1"/>
			</Exceptions>
		</Force>
		<Force cutoff=".9" energy="a(type1, type2)/r^12-b(type1, type2)/r^6" forceGroup="2" method="2" name="CustomNonbondedForce" switchingDistance=".5" type="CustomNonbondedForce" useLongRangeCorrection="1" useSwitchingFunction="1" version="3">
			<PerParticleParameters>
				<Parameter name="sigma"/>
				<Parameter name="epsilon"/>
				<Parameter name="type"/>
			</PerParticleParameters>
			<GlobalParameters/>
			<ComputedValues/>
			<EnergyParameterDerivatives/>
			<Particles>
				<Particle param1=".3" param2=".9" param3="0"/>
				<Particle param1=".33999999999999997" param2=".7" param3="1"/>
				<Particle param1=".38" param2=".5" param3="2"/>
				<Particle param1=".3" param2=".9" param3="0"/>
				<Particle param1=".33999999999999997" param2=".7" param3="1"/>
				<Particle param1=".38" param2=".5" param3="2"/>
				<Particle param1=".3" param2=".9" param3="0"/>
				<Particle param1=".33999999999999997" param2=".7" param3="1"/>
			</Particles>
			<Exclusions>
				<Exclusion p1="0" p2="1"/>
				<Exclusion p1="2" p2="5"/>
			</Exclusions>
			<Functions>
				<Function name="a" type="Discrete2DFunction" version="1" xsize="3" ysize="3">
					<Values>
						<Value v="6.6970936228873345e-06"/>
						<Value v="6.821534525887763e-06"/>
						<Value v="5.105602503645409e-06"/>
						<Value v="6.821534525887763e-06"/>
						<Value v="4.719785868815697e-06"/>
						<Value v="5.5910013683397705e-06"/>
						<Value v="5.105602503645409e-06"/>
						<Value v="5.5910013683397705e-06"/>
						<Value v="5.400215601752929e-06"/>
					</Values>
				</Function>
				<Function name="b" type="Discrete2DFunction" version="1" xsize="3" ysize="3">
					<Values>
						<Value v=".0038873110820235902"/>
						<Value v=".0031424617003346276"/>
						<Value v=".0023518759805977877"/>
						<Value v=".0031424617003346276"/>
						<Value v=".0021735023604699554"/>
						<Value v=".0023957186175700114"/>
						<Value v=".0023518759805977877"/>
						<Value v=".0023957186175700114"/>
						<Value v=".002580926386074297"/>
					</Values>
				</Function>
			</Functions>
			<InteractionGroups/>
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
