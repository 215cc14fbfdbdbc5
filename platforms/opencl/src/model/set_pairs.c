#include "model/set_pairs.h"

int cp_compare_ints(const void *first, const void *second) {
    return *(const int *)first - *(const int *)second;
}

/* Copies the atoms of `set` that are, or are not, in `other` to *room, and advances it. */
static AtomSet take(AtomSet set, AtomSet other, bool in_other, int **room) {
    AtomSet taken = {*room, 0};
    for (int k = 0, place = 0; k < set.count; k++) {
        while (place < other.count && other.atoms[place] < set.atoms[k])
            place++;
        if ((place < other.count && other.atoms[place] == set.atoms[k]) == in_other)
            (*room)[taken.count++] = set.atoms[k];
    }
    *room += taken.count;
    return taken;
}

cp_status cp_set_pairs_create(Pool *pool, const cp_custom_model *model, SetPairs *set_pairs,
                              cp_error *error) {
    size_t atom_count = 0;
    for (int k = 0; k < model->group_count; k++)
        atom_count += (size_t)model->groups[k].first_count + 2 * (size_t)model->groups[k].second_count;
    *set_pairs = (SetPairs){0};
    TRY(ALLOCATE_IN(pool, error, set_pairs->items, 3 * (size_t)model->group_count));
    int *room;
    TRY(ALLOCATE_IN(pool, error, room, atom_count));
    for (int k = 0; k < model->group_count; k++) {
        const cp_group *group = &model->groups[k];
        const AtomSet first = {group->first, group->first_count},
                      second = {group->second, group->second_count};
        const AtomSet only_first = take(first, second, false, &room), both = take(first, second, true, &room);
        const AtomSet only_second = take(second, first, false, &room),
                      whole_second = take(second, second, true, &room);
        const SetPair parts[] = {{only_first, whole_second}, {both, only_second}, {both, both}};
        for (int part = 0; part < 3; part++) {
            if (parts[part].first.count > 0 && parts[part].second.count > 0)
                set_pairs->items[set_pairs->count++] = parts[part];
        }
    }
    return CP_OK;
}
