// Barriers, fences and the copies that a work-group makes together.

#include "prelude.cl"

#pragma clang diagnostic ignored "-Wunused-parameter"

OVERLOAD void barrier(cl_mem_fence_flags flags) { __qpu_barrier(); }
OVERLOAD void mem_fence(cl_mem_fence_flags flags) { __qpu_fence(); }
OVERLOAD void read_mem_fence(cl_mem_fence_flags flags) { __qpu_fence(); }
OVERLOAD void write_mem_fence(cl_mem_fence_flags flags) { __qpu_fence(); }

// Each work-item makes its share of a copy at once, so waiting for it is a barrier. Clang declares the list in the
// generic address space whatever the language's version.
OVERLOAD void wait_group_events(int count, __attribute__((address_space(4))) event_t *events) { __qpu_barrier(); }

INLINE size_t linear_local_id(void) {
    return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

INLINE size_t group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

#define FOR_OUR_SHARE(i, count) _Pragma("nounroll") for (size_t i = linear_local_id(); i < count; i += group_size())

#define COPIES(n, type)                                                                                     \
    OVERLOAD event_t async_work_group_strided_copy(__local type##n *to, const __global type##n *from,       \
                                                   size_t count, size_t stride, event_t event) {            \
        FOR_OUR_SHARE(i, count) to[i] = from[i * stride];                                                   \
        return event;                                                                                       \
    }                                                                                                       \
    OVERLOAD event_t async_work_group_strided_copy(__global type##n *to, const __local type##n *from,       \
                                                   size_t count, size_t stride, event_t event) {            \
        FOR_OUR_SHARE(i, count) to[i * stride] = from[i];                                                   \
        return event;                                                                                       \
    }                                                                                                       \
    OVERLOAD event_t async_work_group_copy(__local type##n *to, const __global type##n *from, size_t count, \
                                           event_t event) {                                                 \
        return async_work_group_strided_copy(to, from, count, 1, event);                                    \
    }                                                                                                       \
    OVERLOAD event_t async_work_group_copy(__global type##n *to, const __local type##n *from, size_t count, \
                                           event_t event) {                                                 \
        return async_work_group_strided_copy(to, from, count, 1, event);                                    \
    }                                                                                                       \
    OVERLOAD void prefetch(const __global type##n *from, size_t count) {}

FOR_ALL_WIDTHS(COPIES, char)
FOR_ALL_WIDTHS(COPIES, uchar)
FOR_ALL_WIDTHS(COPIES, short)
FOR_ALL_WIDTHS(COPIES, ushort)
FOR_ALL_WIDTHS(COPIES, int)
FOR_ALL_WIDTHS(COPIES, uint)
FOR_ALL_WIDTHS(COPIES, long)
FOR_ALL_WIDTHS(COPIES, ulong)
FOR_ALL_WIDTHS(COPIES, float)
