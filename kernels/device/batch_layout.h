/* What the CPU and a batch's kernels share. Each seat in a launch has a row with its arguments. */
#ifndef CLUSTERPAIR_DEVICE_BATCH_LAYOUT_H
#define CLUSTERPAIR_DEVICE_BATCH_LAYOUT_H

/* Of rows, and of any argument that may hold a vector. */
#define ROW_ALIGNMENT 32
/* Of buffers. A seat's handle is its buffer's place plus one, so it equals neither NULL nor a pointer. */
#define ARENA_ALIGNMENT 256

/* The place in a row of an argument that follows `end`. */
INLINE unsigned argument_place(unsigned end, unsigned bytes) {
    const unsigned alignment = bytes > sizeof(Offset) ? ROW_ALIGNMENT : sizeof(Offset);
    return (end + alignment - 1) / alignment * alignment;
}

#define TRANSFER_SEND 0
#define TRANSFER_FETCH 1
#define TRANSFER_CLEAR 2

/* One seat's row in a launch of transfer.cl. */
typedef struct {
    Offset kind, arena_place, mail_place, words;
} TransferRow;

#endif
