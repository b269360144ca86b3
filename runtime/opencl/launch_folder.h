#pragma once

#include <map>
#include <string>

#include "runtime/opencl/launch.h"

namespace qpulab::opencl {

/// The contents of files, by their names.
using Files = std::map<std::string, std::string>;

/// `launch.toml` and all that it names, with the buffers as they are now. There are none if a launch file cannot
/// describe the arguments: for a null buffer, or two that overlap.
[[nodiscard]] Files launch_folder_for(const Launch& launch);

}  // namespace qpulab::opencl
