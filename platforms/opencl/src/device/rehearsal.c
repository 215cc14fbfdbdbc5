#include "device/rehearsal.h"

#include "device/helpers.h"

cp_status cp_rehearsal_note(const Runtime *runtime, ProgramText text) {
    Rehearsal *own = runtime->rehearsal;
    bool is_wanted = own->count < MAX_NOTED_PROGRAMS;
    for (int k = 0; k < own->count; k++)
        is_wanted &= !is_same_program(own->programs[k], text);
    if (!is_wanted)
        return CP_OK;
    TRY(cp_copy_program_text(&own->memory, text, &text, runtime->error));
    int place = own->count++;
    for (; place > 0 && strlen(own->programs[place - 1].source) < strlen(text.source); place--)
        own->programs[place] = own->programs[place - 1];
    own->programs[place] = text;
    return CP_OK;
}

cp_status cp_rehearsal_end(const Runtime *runtime, cp_helpers helpers) {
    Rehearsal *own = runtime->rehearsal;
    const cp_status status = cp_compile_with_helpers(runtime, own->programs, own->count, helpers);
    cp_pool_release(&own->memory);
    *own = (Rehearsal){0};
    return status;
}
