#include "queries/grouping.h"

#include <string.h>

typedef int Labels[2]; /* an atom's group in each list, or -1 */

static cp_status add_list(cp_grouping *self, int list, cp_group_list given, Labels *labels, cp_error *error) {
    const char *name = list == 0 ? "first" : "second";
    REQUIRE(given.count >= 0, "the %s list has %d groups", name, given.count);
    TRY(ALLOCATE_IN(&self->memory, error, self->sizes[list], given.count));
    TRY(ALLOCATE_IN(&self->memory, error, self->twins[list], given.count));
    TRY(ALLOCATE_IN(&self->memory, error, self->atoms[list], self->place_count));
    self->group_counts[list] = given.count;
    for (int group = 0; group < given.count; group++) {
        REQUIRE(given.sizes[group] > 0, "the group %s[%d] has no atom", name, group);
        self->sizes[list][group] = given.sizes[group];
        self->twins[list][group] = -1;
        for (int k = 0; k < given.sizes[group]; k++) {
            const int atom = given.atoms[self->atom_counts[list]];
            REQUIRE(atom >= 0 && atom < self->place_count,
                    "the group %s[%d] has the atom %d, but the System's are 0 to %d", name, group, atom,
                    self->place_count - 1);
            const int earlier = labels[atom][list];
            REQUIRE(earlier != group, "the group %s[%d] has the atom %d twice", name, group, atom);
            REQUIRE(earlier < 0, "the groups %s[%d] and %s[%d] overlap in the atom %d", name, earlier, name,
                    group, atom);
            labels[atom][list] = group;
            self->atoms[list][self->atom_counts[list]++] = atom;
        }
    }
    return CP_OK;
}

static cp_status find_twins(cp_grouping *self, Labels *labels, cp_error *error) {
    const int *atoms = self->atoms[0];
    for (int group = 0; group < self->group_counts[0]; atoms += self->sizes[0][group++]) {
        const int size = self->sizes[0][group];
        int first = 0, shared = 0;
        while (first < size && labels[atoms[first]][1] < 0)
            first++;
        if (first == size)
            continue;
        const int twin = labels[atoms[first]][1];
        for (int k = 0; k < size; k++)
            shared += labels[atoms[k]][1] == twin;
        REQUIRE(shared == size && self->sizes[1][twin] == size,
                "the groups first[%d] and second[%d] overlap in the atom %d. Two groups must share either no "
                "atom or all",
                group, twin, atoms[first]);
        self->twins[0][group] = twin;
        self->twins[1][twin] = group;
    }
    return CP_OK;
}

static cp_status fill(cp_grouping *self, const cp_group_lists *given, Labels *labels, cp_error *error) {
    memset(labels, -1, (size_t)given->atom_count * sizeof *labels);
    self->place_count = given->atom_count;
    self->order = given->order;
    for (int list = 0; list < 2; list++)
        TRY(add_list(self, list, given->lists[list], labels, error));
    TRY(find_twins(self, labels, error));
    TRY(ALLOCATE_IN(&self->memory, error, self->members, self->place_count));
    for (int place = 0; place < self->place_count; place++) {
        const int *own = labels[given->atom_at_place[place]];
        if (own[0] >= 0 || own[1] >= 0)
            self->members[self->member_count++] = (Member){place, {own[0], own[1]}};
    }
    return CP_OK;
}

cp_status cp_grouping_create(const cp_group_lists *given, cp_grouping **grouping, cp_error *error) {
    TRY(ALLOCATE(error, *grouping, 0));
    Labels *labels = NULL;
    cp_status status = ALLOCATE(error, labels, given->atom_count);
    if (status == CP_OK)
        status = fill(*grouping, given, labels, error);
    free(labels);
    if (status != CP_OK) {
        cp_grouping_destroy(*grouping);
        *grouping = NULL;
    }
    return status;
}

void cp_grouping_destroy(cp_grouping *grouping) {
    if (grouping == NULL)
        return;
    cp_pool_release(&grouping->memory);
    free(grouping);
}

static bool are_equal(const int *a, const int *b, int count) {
    return count == 0 || memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

bool cp_grouping_is_of(const cp_grouping *grouping, const cp_group_lists *given) {
    bool is_same = grouping != NULL && grouping->order == given->order;
    for (int list = 0; is_same && list < 2; list++) {
        const cp_group_list own = given->lists[list];
        is_same = own.count == grouping->group_counts[list] &&
                  are_equal(own.sizes, grouping->sizes[list], own.count) &&
                  are_equal(own.atoms, grouping->atoms[list], grouping->atom_counts[list]);
    }
    return is_same;
}
