// The commands that move or map the contents of buffers. On a Pi they are the ARM's work.

#include <algorithm>
#include <bit>

#include "runtime/opencl/api/calls.h"
#include "runtime/opencl/api/command.h"
#include "runtime/opencl/rectangle.h"

namespace qpulab::opencl {
namespace {

/// A part of a buffer.
struct Place {
    Place(std::shared_ptr<Buffer> whole, const Rectangle& part) : buffer(std::move(whole)), area(part) {
        require(area.end() <= buffer->size, CL_INVALID_VALUE);
    }

    [[nodiscard]] std::byte* base() const { return buffer->contents().data(); }

    std::shared_ptr<Buffer> buffer;
    Rectangle area;
};

void check_host_may_read(const Buffer& buffer) {
    require((buffer.flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

void check_host_may_write(const Buffer& buffer) {
    require((buffer.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) == 0, CL_INVALID_OPERATION);
}

Cost copy_area(void* target, const Rectangle& to, const void* source, const Rectangle& from) {
    Rectangle::copy(static_cast<std::byte*>(target), to, static_cast<const std::byte*>(source), from);
    return the_device().cost_of_transfer(to.bytes(), 2 * to.bytes());
}

Work reading(const Place& from, void* host, const Rectangle& to) {
    require(host != nullptr, CL_INVALID_VALUE);
    check_host_may_read(*from.buffer);
    return [=] { return copy_area(host, to, from.base(), from.area); };
}

Work writing(const Place& to, const void* host, const Rectangle& from) {
    require(host != nullptr, CL_INVALID_VALUE);
    check_host_may_write(*to.buffer);
    return [=] { return copy_area(to.base(), to.area, host, from); };
}

Work copying(const Place& from, const Place& to) {
    require(!Rectangle::overlap(from.buffer->address, from.area, to.buffer->address, to.area), CL_MEM_COPY_OVERLAP);
    return [=] { return copy_area(to.base(), to.area, from.base(), from.area); };
}

void read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size, void* host,
                 cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place from{command.buffer(buffer), {offset, size}};
    command.submit(CL_COMMAND_READ_BUFFER, reading(from, host, {0, size}), is_blocking);
}

void write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                  const void* host, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place to{command.buffer(buffer), {offset, size}};
    command.submit(CL_COMMAND_WRITE_BUFFER, writing(to, host, {0, size}), is_blocking);
}

void copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t source_offset, size_t target_offset,
                 size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place from{command.buffer(source), {source_offset, size}};
    const Place to{command.buffer(target), {target_offset, size}};
    command.submit(CL_COMMAND_COPY_BUFFER, copying(from, to));
}

void read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                    const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                    size_t host_row_pitch, size_t host_slice_pitch, void* host, cl_uint count,
                    const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place from{command.buffer(buffer), {origin, region, row_pitch, slice_pitch}};
    const Rectangle to(host_origin, region, host_row_pitch, host_slice_pitch);
    command.submit(CL_COMMAND_READ_BUFFER_RECT, reading(from, host, to), is_blocking);
}

void write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                     const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                     size_t host_row_pitch, size_t host_slice_pitch, const void* host, cl_uint count,
                     const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place to{command.buffer(buffer), {origin, region, row_pitch, slice_pitch}};
    const Rectangle from(host_origin, region, host_row_pitch, host_slice_pitch);
    command.submit(CL_COMMAND_WRITE_BUFFER_RECT, writing(to, host, from), is_blocking);
}

void copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem target, const size_t* source_origin,
                    const size_t* target_origin, const size_t* region, size_t source_row_pitch,
                    size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch, cl_uint count,
                    const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place from{command.buffer(source), {source_origin, region, source_row_pitch, source_slice_pitch}};
    const Place to{command.buffer(target), {target_origin, region, target_row_pitch, target_slice_pitch}};
    require(source != target || from.area.shares_a_pitch_with(to.area), CL_INVALID_VALUE);
    command.submit(CL_COMMAND_COPY_BUFFER_RECT, copying(from, to));
}

void fill_buffer(cl_command_queue queue, cl_mem handle, const void* pattern, size_t pattern_size, size_t offset,
                 size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const auto buffer = command.buffer(handle);
    require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16) &&
                offset % pattern_size == 0 && size % pattern_size == 0 && offset <= buffer->size &&
                size <= buffer->size - offset,
            CL_INVALID_VALUE);
    const auto* first = static_cast<const std::byte*>(pattern);
    command.submit(CL_COMMAND_FILL_BUFFER, [=, kept = std::vector(first, first + pattern_size)] {
        const std::span filled = buffer->contents().subspan(offset, size);
        for (size_t i = 0; i < size; ++i) filled[i] = kept[i & (pattern_size - 1)];
        return the_device().cost_of_transfer(size, size);
    });
}

void* map_buffer(cl_command_queue queue, cl_mem handle, cl_bool is_blocking, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const Place place{command.buffer(handle), {offset, size}};
    require(flags == CL_MAP_WRITE_INVALIDATE_REGION || has_only(flags, CL_MAP_READ | CL_MAP_WRITE), CL_INVALID_VALUE);
    if ((flags & CL_MAP_READ) != 0) check_host_may_read(*place.buffer);
    if (!has_only(flags, CL_MAP_READ)) check_host_may_write(*place.buffer);
    command.submit(
        CL_COMMAND_MAP_BUFFER, [place] { return the_device().cost_of_sharing(place.area.bytes()); }, is_blocking);
    return place.buffer->map(offset, size);
}

void unmap_buffer(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint count, const cl_event* wait_list,
                  cl_event* event) {
    const Command command(queue, count, wait_list, event);
    const auto buffer = command.buffer(handle);
    const size_t size = buffer->unmap(pointer);
    command.submit(CL_COMMAND_UNMAP_MEM_OBJECT, [buffer, size] { return the_device().cost_of_sharing(size); });
}

/// There is only one memory.
void migrate_buffers(cl_command_queue queue, cl_uint buffer_count, const cl_mem* buffers, cl_mem_migration_flags flags,
                     cl_uint count, const cl_event* wait_list, cl_event* event) {
    const Command command(queue, count, wait_list, event);
    require(buffer_count != 0 && buffers != nullptr &&
                has_only(flags, CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
            CL_INVALID_VALUE);
    for (cl_mem buffer : std::span(buffers, buffer_count)) (void)command.buffer(buffer);
    command.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, {});
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
    table.clEnqueueReadBuffer = entry<read_buffer>;
    table.clEnqueueWriteBuffer = entry<write_buffer>;
    table.clEnqueueCopyBuffer = entry<copy_buffer>;
    table.clEnqueueReadBufferRect = entry<read_rectangle>;
    table.clEnqueueWriteBufferRect = entry<write_rectangle>;
    table.clEnqueueCopyBufferRect = entry<copy_rectangle>;
    table.clEnqueueFillBuffer = entry<fill_buffer>;
    table.clEnqueueMapBuffer = entry<map_buffer>;
    table.clEnqueueUnmapMemObject = entry<unmap_buffer>;
    table.clEnqueueMigrateMemObjects = entry<migrate_buffers>;
}

}  // namespace qpulab::opencl
