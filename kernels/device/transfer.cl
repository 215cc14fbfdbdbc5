/* Makes one small transfer for each seat of a batch, between the arena and a round's mail. */
KERNEL(GROUP_SIZE) transfer(__global char *arena, __global char *mail, uint first_row) {
    const TransferRow row = SECTION(const TransferRow, mail, first_row)[get_group_id(1)];
    __global uint *own = SECTION(uint, arena, row.arena_place), *posted = SECTION(uint, mail, row.mail_place);
    for (size_t word = get_global_id(0); word < row.words; word += get_global_size(0)) {
        if (row.kind == TRANSFER_FETCH)
            posted[word] = own[word];
        else
            own[word] = row.kind == TRANSFER_SEND ? posted[word] : 0;
    }
}
