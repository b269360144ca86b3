#pragma once

// What a launch file says, or lets us guess, of its buffers as pictures.

#include <filesystem>
#include <vector>

#include "runtime/data/pixels.h"
#include "runtime/launch/launch_file.h"

namespace qpulab::runtime {

/// Checks the `pixels` and `width` of a buffer's table.
void check_picture_keys(const Setting& table, const isa::DataType& element);

/// The picture at `path`, for the buffer that `table` describes.
[[nodiscard]] Bytes read_picture(const Setting& table, const isa::DataType& element, const std::filesystem::path& path);

/// One for each buffer.
[[nodiscard]] std::vector<Drawing> draw_buffers(const LaunchFile& launch, const std::vector<Buffer>& buffers);

}  // namespace qpulab::runtime
