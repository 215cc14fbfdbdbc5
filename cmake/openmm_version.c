#include <OpenMMCWrapper.h>
#include <stdio.h>

int main(void) {
    return fputs(OpenMM_Platform_getOpenMMVersion(), stdout) < 0;
}
