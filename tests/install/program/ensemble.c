/* Steps two free particles as an Ensemble, through the C API. Prints the batches, and where each one ends. */
#include <ClusterPairCWrapper.h>

#include <stdio.h>

int main(void) {
    OpenMM_StringArray_destroy(OpenMM_Platform_loadPluginsFromDirectory(PLUGIN_DIRECTORY));
    if (OpenMM_ClusterPair_enable(OpenMM_False) != OpenMM_ClusterPair_Success)
        return 1;
    OpenMM_System *system = OpenMM_System_create();
    OpenMM_System_addParticle(system, 1);
    OpenMM_Vec3Array *vectors = OpenMM_Vec3Array_create(1);
    OpenMM_Integrator *integrators[2];
    OpenMM_Context *members[2];
    for (int k = 0; k < 2; k++) {
        integrators[k] = (OpenMM_Integrator *)OpenMM_VerletIntegrator_create(0.001);
        members[k] =
            OpenMM_Context_create_2(system, integrators[k], OpenMM_Platform_getPlatformByName("OpenCL"));
        OpenMM_Vec3Array_set(vectors, 0, (OpenMM_Vec3){k + 1, 0, 0});
        OpenMM_Context_setPositions(members[k], vectors);
        OpenMM_Context_setVelocities(members[k], vectors);
    }

    OpenMM_ClusterPairEnsemble *ensemble = NULL;
    const char *json = NULL;
    const OpenMM_Boolean resting[] = {OpenMM_True, OpenMM_False};
    const int has_failed = OpenMM_ClusterPairEnsemble_create(2, members, &ensemble) ||
                           OpenMM_ClusterPairEnsemble_step(ensemble, 100, NULL) ||
                           OpenMM_ClusterPairEnsemble_step(ensemble, 100, resting) ||
                           OpenMM_ClusterPairEnsemble_describe(ensemble, &json);
    puts(has_failed ? OpenMM_ClusterPair_getLastError() : json);
    for (int k = 0; k < 2; k++) {
        OpenMM_State *state = OpenMM_Context_getState(members[k], OpenMM_State_Positions, OpenMM_False);
        printf("%.3f\n", OpenMM_Vec3Array_get(OpenMM_State_getPositions(state), 0)->x);
        OpenMM_State_destroy(state);
        OpenMM_Context_destroy(members[k]);
        OpenMM_Integrator_destroy(integrators[k]);
    }
    OpenMM_ClusterPairEnsemble_destroy(ensemble);
    OpenMM_Vec3Array_destroy(vectors);
    OpenMM_System_destroy(system);
    return has_failed;
}
