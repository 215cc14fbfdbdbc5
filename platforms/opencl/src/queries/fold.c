/* The host's buffer of derivatives has a megabyte for each on a large GPU, so it is summed where it is. */
#include "queries/reading.h"

enum { ROWS_PER_ITEM = 8, MAX_PARTS = 128 };

cp_status cp_fold_build(Runtime *runtime, Kernel *kernel) {
    const char *const sources[] = {QUERY_LAYOUTS, cp_source_queries_fold};
    const Export exports[] = {{"fold", kernel}};
    return kernel->handle != NULL ? CP_OK
                                  : cp_build(runtime, (Recipe){ITEMS(sources), NO_ITEMS, ITEMS(exports)});
}

cp_status cp_reading_ask_sums(cp_reading *reading, cl_mem cells, int row_count, int column_count,
                              cp_error *error) {
    TRY(cp_reading_start(reading, error));
    REQUIRE(cells != NULL && row_count > 0 && column_count > 0, "there are no derivatives to sum");
    TRY(cp_fold_build(&reading->runtime, &reading->fold));
    const FoldScalars scalars = {.row_count = row_count,
                                 .column_count = column_count,
                                 .part_count =
                                     smaller(divide_up(row_count, ROWS_PER_ITEM * GROUP_SIZE), MAX_PARTS)};
    const Contents contents = {.column_count = column_count, .part_count = scalars.part_count};
    TRY(cp_reading_reserve(reading, contents));
    TRY(LAUNCH(&reading->runtime.queue, &reading->fold, column_count * scalars.part_count, AS_IS(scalars),
               MEMORY(cells), BUFFER(reading->results)));
    return cp_reading_send(reading, contents, &reading->runtime.queue, &reading->runtime.queue);
}
