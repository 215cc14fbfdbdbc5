#include "device/journal.h"

#include <string.h>

/* Then come its arguments and an empty one, and then their values. Each part is padded. */
typedef struct {
    Kernel kernel;
    size_t groups, bytes;
} Record;

static size_t padded(size_t bytes) {
    return (bytes + sizeof(double) - 1) / sizeof(double) * sizeof(double);
}

static cp_status make_room(Runtime *runtime, Journal *journal, size_t bytes) {
    if (journal->end + bytes <= journal->capacity)
        return CP_OK;
    const size_t capacity = 2 * (journal->end + bytes);
    unsigned char *records = cp_pool_resize(&runtime->pool, journal->records, capacity);
    if (records == NULL)
        return OUT_OF_MEMORY(runtime->error);
    journal->records = records;
    journal->capacity = capacity;
    return CP_OK;
}

static cp_status record(const Queue *queue, const Kernel *kernel, int groups, const Argument *arguments) {
    Journal *journal = queue->journal;
    size_t count = 0, value_bytes = 0;
    for (; arguments[count].value != NULL; count++)
        value_bytes += padded(arguments[count].bytes);
    const size_t argument_bytes = (count + 1) * sizeof *arguments;
    const Record head = {*kernel, (size_t)groups, sizeof head + argument_bytes + value_bytes};
    TRY(make_room(queue->runtime, journal, head.bytes));
    unsigned char *place = memcpy(journal->records + journal->end, &head, sizeof head);
    place = (unsigned char *)memcpy(place + sizeof head, arguments, argument_bytes) + argument_bytes;
    for (size_t i = 0; i < count; i++)
        place = (unsigned char *)memcpy(place, arguments[i].value, arguments[i].bytes) +
                padded(arguments[i].bytes);
    journal->end += head.bytes;
    return CP_OK;
}

cp_status cp_launch_ahead(Queue *queue, const Kernel *kernel, int groups, const Argument *arguments) {
    if (queue->journal != NULL)
        TRY(record(queue, kernel, groups, arguments));
    return cp_launch_at_once(queue, kernel, groups, NULL, arguments);
}

static cp_status replay(Queue *queue, Record *head) {
    Argument *arguments = (Argument *)(head + 1), *last = arguments;
    while (last->value != NULL)
        last++;
    const unsigned char *value = (const unsigned char *)(last + 1);
    for (Argument *each = arguments; each < last; value += padded(each++->bytes))
        each->value = value;
    return cp_launch(queue, &head->kernel, (int)head->groups, NULL, arguments);
}

cp_status cp_journal_replay(const Journal *journal, Queue *queue, size_t start, size_t end) {
    while (start < end) {
        Record *head = (Record *)(journal->records + start);
        TRY(replay(queue, head));
        start += head->bytes;
    }
    return CP_OK;
}

void cp_journal_drop(Journal *journal, size_t place) {
    journal->end -= place;
    if (journal->end > 0)
        memmove(journal->records, journal->records + place, journal->end);
}

cp_status cp_queue_catch_up(const Queue *queue) {
    const Journal *journal = queue->journal;
    return journal != NULL ? journal->catch_up(journal->owner, queue->runtime->error) : CP_OK;
}
