#include "terms/tail.h"

#include "device/hash.h"
#include "model/custom.h"
#include "terms/correction.h"

/* The fewest hold a few hundred pairs of classes at each of some tens of lambdas. A collision only costs an
 * integration. */
enum { FEWEST_MEMOS = 1 << 16, MOST_MEMOS = 1 << 22 };

/* Without groups its atoms are NULL, which stands for all. */
static AtomSet set_of(const Tail *tail, int number) {
    if (tail->set_pairs.items == NULL)
        return (AtomSet){NULL, tail->model->particle_count};
    const SetPair *sets = &tail->set_pairs.items[number / 2];
    return number % 2 ? sets->second : sets->first;
}

static int atom_of(AtomSet set, int k) {
    return set.atoms != NULL ? set.atoms[k] : k;
}

typedef struct {
    const int *numbers;
    size_t count;
} Sets;

static Sets sets_of(const Tail *tail, int particle) {
    static const int only = 0;
    if (tail->starts == NULL)
        return (Sets){&only, tail->set_count > 0}; /* a force without the correction has none */
    return (Sets){tail->memberships + tail->starts[particle],
                  tail->starts[particle + 1] - tail->starts[particle]};
}

/* Each start is first the end of its particle's sets, and moves down as they are filled in. */
static cp_status list_memberships(Tail *tail, cp_error *error) {
    const int particle_count = tail->model->particle_count;
    TRY(ALLOCATE_IN(tail->pool, error, tail->starts, particle_count + 1));
    for (int number = 0; number < tail->set_count; number++) {
        const AtomSet set = set_of(tail, number);
        for (int k = 0; k < set.count; k++)
            tail->starts[atom_of(set, k)]++;
    }
    for (int i = 0; i < particle_count; i++)
        tail->starts[i + 1] += tail->starts[i];
    TRY(ALLOCATE_IN(tail->pool, error, tail->memberships, tail->starts[particle_count]));
    for (int number = 0; number < tail->set_count; number++) {
        const AtomSet set = set_of(tail, number);
        for (int k = 0; k < set.count; k++)
            tail->memberships[--tail->starts[atom_of(set, k)]] = number;
    }
    return CP_OK;
}

static cp_status sort_into_classes(Tail *tail, int number, cp_error *error) {
    const AtomSet set = set_of(tail, number);
    Classes *classes = &tail->classes[number];
    classes->parameter_count = tail->model->parameter_count;
    for (int k = 0; k < set.count; k++) {
        const int particle = atom_of(set, k);
        TRY(cp_classes_reserve(tail->pool, classes, 1, error));
        cp_classes_add(classes, particle, parameters_of(tail->model, particle), 1);
    }
    return CP_OK;
}

cp_status cp_tail_create(Pool *pool, const Formula *formula, const cp_custom_model *model, const int *roots,
                         Tail *tail, cp_error *error) {
    *tail = (Tail){.pool = pool, .model = model};
    if (model->group_count > 0)
        TRY(cp_set_pairs_create(pool, model, &tail->set_pairs, error));
    const int set_count = model->group_count > 0 ? 2 * tail->set_pairs.count : 1;
    TRY(ALLOCATE_IN(tail->pool, error, tail->classes, set_count));
    tail->set_count = set_count;
    for (int number = 0; number < set_count; number++)
        TRY(sort_into_classes(tail, number, error));
    if (model->group_count > 0)
        TRY(list_memberships(tail, error));
    TRY(ALLOCATE_IN(tail->pool, error, tail->integrands, 1 + model->derivative_count));
    tail->output_count = 1 + model->derivative_count;
    for (int k = 0; k < tail->output_count; k++)
        TRY(cp_integrand_create(pool, formula, model, roots[k], &tail->integrands[k], error));
    return ALLOCATE_IN(tail->pool, error, tail->sums, tail->output_count);
}

cp_status cp_tail_reserve(Tail *tail, int particle, cp_error *error) {
    const Sets sets = sets_of(tail, particle);
    for (size_t k = 0; k < sets.count; k++)
        TRY(cp_classes_reserve(tail->pool, &tail->classes[sets.numbers[k]], 2, error));
    return CP_OK;
}

void cp_tail_move(Tail *tail, int particle, const double *parameters) {
    const Sets sets = sets_of(tail, particle);
    for (size_t k = 0; k < sets.count; k++) {
        Classes *classes = &tail->classes[sets.numbers[k]];
        cp_classes_add(classes, particle, parameters_of(tail->model, particle), -1);
        cp_classes_add(classes, particle, parameters, 1);
        tail->sums_key = tail->content_key = 0;
    }
}

/* A pair of classes may come up in every pair of sets. With several memos for each time that one does, few
 * are integrated twice. */
static cp_status reserve_memos(Tail *tail, cp_error *error) {
    double wanted = 0;
    for (int number = 0; number + 1 < tail->set_count; number += 2)
        wanted += 4.0 * tail->output_count * tail->classes[number].count * tail->classes[number + 1].count;
    size_t count = FEWEST_MEMOS;
    while (count < MOST_MEMOS && (double)count < wanted)
        count *= 2;
    if (count <= tail->memo_count)
        return CP_OK;
    cp_pool_drop(tail->pool, tail->memos);
    tail->memo_count = 0;
    TRY(ALLOCATE_IN(tail->pool, error, tail->memos, count));
    tail->memo_count = count;
    return CP_OK;
}

static cp_status add_class_pair(Tail *tail, const double *global_values, uint64_t key, const Class *first,
                                const Class *second, double pairs, cp_error *error) {
    key = hash_word(hash_word(key, first->key), second->key);
    for (int output = 0; pairs > 0 && output < tail->output_count; output++) {
        const uint64_t own_key = hash_word(key, (uint64_t)output);
        Memo *memo = &tail->memos[own_key & (tail->memo_count - 1)];
        if (memo->key != own_key) {
            double integral = 0;
            TRY(cp_integrate(&tail->integrands[output], global_values, first->parameters, second->parameters,
                             &integral, error));
            *memo = (Memo){own_key, integral};
        }
        tail->sums[output] += pairs * memo->integral;
    }
    return CP_OK;
}

/* As in OpenMM, a particle pairs with itself only where there are no groups. Within one set, the class that
 * begins earlier is the first of a pair. */
static cp_status add_set_pair(Tail *tail, const double *global_values, uint64_t key, int number,
                              cp_error *error) {
    const bool is_all = tail->set_pairs.items == NULL,
               is_within_set = is_all || is_one_set(tail->set_pairs.items[number]);
    const Classes *firsts = &tail->classes[2 * (size_t)number], *seconds = firsts + !is_within_set;
    for (int a = 0; a < firsts->count; a++) {
        for (int b = is_within_set ? a : 0; b < seconds->count; b++) {
            const Class *one = class_at(firsts, a), *other = class_at(seconds, b);
            const double members = one->members;
            const double pairs =
                one == other ? members * (members + (is_all ? 1 : -1)) / 2 : members * other->members;
            const bool swaps = is_within_set && other->lowest_particle < one->lowest_particle;
            TRY(add_class_pair(tail, global_values, key, swaps ? other : one, swaps ? one : other, pairs,
                               error));
        }
    }
    return CP_OK;
}

static uint64_t hash_globals(const Tail *tail, const double *global_values, uint64_t key) {
    for (int output = 0; output < tail->output_count; output++) {
        const Integrand *f = &tail->integrands[output];
        for (int step = 0; step < f->step_count; step++) {
            if (f->formula->nodes[f->steps[step]].operation == CP_OP_GLOBAL)
                key = hash_reals(key, &global_values[f->steps[step]], 1);
        }
    }
    return key | 1;
}

static cp_status update_sums(Tail *tail, const double *global_values, uint64_t table_version,
                             cp_error *error) {
    const uint64_t key = hash_globals(tail, global_values, hash_word(0, table_version));
    if (tail->sums_key == key)
        return CP_OK;
    tail->sums_key = 0;
    for (int number = 0; number < tail->set_count; number++)
        cp_classes_settle(&tail->classes[number]);
    TRY(reserve_memos(tail, error));
    memset(tail->sums, 0, (size_t)tail->output_count * sizeof *tail->sums);
    for (int number = 0; 2 * number < tail->set_count; number++)
        TRY(add_set_pair(tail, global_values, key, number, error));
    for (int output = 0; output < tail->output_count; output++)
        tail->sums[output] = uniform_fluid_energy(tail->model->particle_count, tail->sums[output]);
    tail->sums_key = key;
    return CP_OK;
}

static uint64_t hash_function(const Integrand *f) {
    const cp_custom_model *model = f->model;
    const double settings[] = {model->cutoff, is_switched(model) ? model->switch_distance : -1,
                               model->particle_count, model->group_count};
    uint64_t key = hash_reals(0, settings, COUNT_OF(settings));
    for (int step = 0; step < f->step_count; step++) {
        const cp_node *node = &f->formula->nodes[f->steps[step]];
        const double fields[] = {f->steps[step],     node->operation, node->arguments[0], node->arguments[1],
                                 node->arguments[2], node->index,     node->value};
        key = hash_reals(key, fields, COUNT_OF(fields));
    }
    return hash_reals(key, model->expression.table, model->expression.table_size);
}

static uint64_t hash_content(Tail *tail) {
    uint64_t key = hash_function(&tail->integrands[0]);
    for (int number = 0; number < tail->set_count; number++) {
        Classes *classes = &tail->classes[number];
        cp_classes_settle(classes);
        key = hash_word(key, tail->set_pairs.items != NULL && is_one_set(tail->set_pairs.items[number / 2]));
        for (int k = 0; k < classes->count; k++) {
            const Class *own = class_at(classes, k);
            key = hash_word(hash_word(hash_word(key, own->key), own->members), own->lowest_particle);
        }
    }
    return key | 1;
}

/* The key's place, or the free one that it would take. */
static Memo *find_known(KnownTails *known, uint64_t key) {
    if (2 * known->count > KNOWN_TAIL_PLACES)
        memset(known, 0, sizeof *known);
    size_t place = (key >> 1) % KNOWN_TAIL_PLACES;
    while (known->places[place].key != key && known->places[place].key != 0)
        place = (place + 1) % KNOWN_TAIL_PLACES;
    return &known->places[place];
}

cp_status cp_tail_sum(Tail *tail, const double *global_values, uint64_t table_version, KnownTails *known,
                      double *energy, cp_error *error) {
    if (known == NULL) {
        TRY(update_sums(tail, global_values, table_version, error));
        *energy = tail->sums[0];
        return CP_OK;
    }
    if (tail->content_key == 0 || tail->content_table_version != table_version)
        tail->content_key = hash_content(tail);
    tail->content_table_version = table_version;
    const uint64_t key = hash_globals(tail, global_values, tail->content_key);
    Memo *memo = find_known(known, key);
    if (memo->key != key) {
        TRY(update_sums(tail, global_values, table_version, error));
        *memo = (Memo){key, tail->sums[0]};
        known->count++;
    }
    *energy = memo->integral;
    return CP_OK;
}
