#pragma once

#include <vector>

#include "cli/commands.h"
#include "cli/outputs.h"
#include "runtime/data/buffer.h"
#include "runtime/launch/launch_file.h"

namespace qpulab::cli {

/// Does what `--save` and `--save-as` ask. Writes nothing if the guard refuses any of the files.
void save(const Request& request, const OutputGuard& guard, const runtime::LaunchFile& launch,
          const std::vector<runtime::Buffer>& buffers);

}  // namespace qpulab::cli
