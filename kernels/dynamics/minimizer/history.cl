/* L-BFGS on products alone. The direction is a sum of the force, the remembered moves and their changes of
 * force, so one work-item can find their shares without reading a vector. */

/* `sums` are those of a trial that becomes the base. Its move is remembered if the energy curves upward along
 * it, and that is returned. A change is the force before less the force after, so its product with an older
 * vector is the difference of two that are known. */
INLINE bool remember_move(__local History *history, __local Trial *trial, __local const real *sums) {
    const int fresh = spare_slot(trial->newest_slot);
    for (int age = 0; age < trial->move_count; age++) {
        const int slot = slot_of(trial->newest_slot, age);
        history->move_change[slot][fresh] = history->move_force[slot] - sums[MOVE_FORCES + age];
        history->change_change[slot][fresh] = history->change_change[fresh][slot] =
            history->change_force[slot] - sums[CHANGE_FORCES + age];
        history->move_force[slot] = sums[MOVE_FORCES + age];
        history->change_force[slot] = sums[CHANGE_FORCES + age];
    }
    const real curvature = sums[SLOPE_BEFORE] - sums[SLOPE_AFTER];
    if (!(curvature > REAL(1e-3) * sums[SLOPE_BEFORE] && isnormal(curvature / sums[CHANGE_SQUARES])))
        return false;
    history->move_change[fresh][fresh] = curvature;
    history->change_change[fresh][fresh] = sums[CHANGE_SQUARES];
    history->move_force[fresh] = sums[SLOPE_AFTER];
    history->change_force[fresh] = sums[CHANGE_FORCE];
    history->scale = curvature / sums[CHANGE_SQUARES];
    trial->newest_slot = fresh;
    trial->move_count = min(trial->move_count + 1, HISTORY);
    return true;
}

/* Nocedal's two loops. `stretch` lengthens the whole move. */
INLINE void find_shares(__local const History *history, __local Trial *trial, real stretch) {
    const int count = trial->move_count;
    int slots[HISTORY];
    real changes[HISTORY], moves[HISTORY];
    UNROLL for (int age = 0; age < HISTORY; age++) {
        const int slot = slots[age] = slot_of(trial->newest_slot, age);
        real product = history->move_force[slot];
        UNROLL for (int newer = 0; newer < age; newer++) {
            product -= changes[newer] * history->move_change[slot][slots[newer]];
        }
        changes[age] = age < count ? product / history->move_change[slot][slot] : 0;
    }
    UNROLL for (int age = HISTORY - 1; age >= 0; age--) {
        const int slot = slots[age];
        real product = history->change_force[slot];
        UNROLL for (int other = 0; other < HISTORY; other++) {
            product -= other < count ? changes[other] * history->change_change[slot][slots[other]] : 0;
        }
        product *= history->scale;
        UNROLL for (int older = HISTORY - 1; older > age; older--) {
            product += older < count ? moves[older] * history->move_change[slots[older]][slot] : 0;
        }
        moves[age] = age < count ? changes[age] - product / history->move_change[slot][slot] : 0;
    }
    trial->force_share = stretch * history->scale;
    UNROLL for (int age = 0; age < HISTORY; age++) {
        trial->move_shares[age] = stretch * moves[age];
        trial->change_shares[age] = -trial->force_share * changes[age];
    }
}
