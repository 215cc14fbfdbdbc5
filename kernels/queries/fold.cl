/* Each work-group writes one part of one column's sum. */
KERNEL(GROUP_SIZE)
fold(FoldScalars in, __global const mixed *restrict cells, __global mixed *restrict parts) {
    __local mixed scratch[GROUP_SIZE];
    const int group = (int)get_group_id(0), item = (int)get_local_id(0), column = group / in.part_count;
    mixed sum = 0;
    for (int row = group % in.part_count * GROUP_SIZE + item; row < in.row_count;
         row += in.part_count * GROUP_SIZE)
        sum += cells[(size_t)row * in.column_count + column];
    sum = group_sum(sum, scratch, GROUP_SIZE);
    if (item == 0)
        parts[in.first_part + group] = sum;
}
