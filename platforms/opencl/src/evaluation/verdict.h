/* The verdict on an engine's passes that had a ticket. A *look* fetches it for all of them so far. */
#ifndef CLUSTERPAIR_EVALUATION_VERDICT_H
#define CLUSTERPAIR_EVALUATION_VERDICT_H

#include "clusterpair/evaluation.h"

/* Whether the next pass can do without its verdict, because the CPU has nothing to do for it but launches. */
bool cp_verdict_can_be_put_off(const cp_engine *engine);
/* Whether the lists are old enough to go stale any time. It decides no bits. */
bool cp_verdict_is_in_doubt(const cp_engine *engine);
/* Whether a pass still lacks its verdict. */
bool cp_verdict_is_open(const cp_engine *engine);

/* Starts a look, unless the last one covers every pass. */
cp_status cp_verdict_look(cp_engine *engine, cp_error *error);
/* Clears `has_arrived` if the last look is still on its way. */
cp_status cp_verdict_poll(const cp_engine *engine, bool *has_arrived, cp_error *error);
/* Waits for the last look. If a pass has halted, lowers `ticket` to its. */
cp_status cp_verdict_await(cp_engine *engine, unsigned *ticket, cp_error *error);
/* After a halt at this ticket, whether here or in another engine. Its pass and `later` ones are to be queued
 * again. */
cp_status cp_verdict_resume(cp_engine *engine, unsigned ticket, int later, cp_error *error);

#endif
