#pragma once

#include <string>
#include <vector>

#include "runtime/bench/results.h"

namespace qpulab::bench {

/// `2/4`. Throws InputError.
[[nodiscard]] Shard parse_shard(const std::string& text);

/// Reads saved results and joins them: all the parts of one whole, in any order, or else whole runs of different
/// launches. Throws InputError if a part is missing, repeated or from another whole.
[[nodiscard]] Results merge_files(const std::vector<std::string>& files);

}  // namespace qpulab::bench
