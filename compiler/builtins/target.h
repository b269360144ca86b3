#pragma once

// What the packed library and the modules that it is linked into agree on.

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

namespace qpulab::builtins {

inline constexpr const char* target_triple = "spir-unknown-unknown";

/// SPIR's layout, and `n32` so that LLVM prefers the one width of integer that the chip has.
inline constexpr const char* data_layout =
    "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n32-G1";

/// Even a lazy load reads every declaration of a module, 20 ms for the whole library. So it is cut into shards.
inline constexpr unsigned shard_count = 64;

[[nodiscard]] inline unsigned shard_of(llvm::StringRef symbol) { return llvm::xxh3_64bits(symbol) % shard_count; }

}  // namespace qpulab::builtins
