#pragma once

#include <llvm/ADT/DenseMap.h>

#include "compiler/mir/pass.h"
#include "compiler/select/source_map.h"

namespace qpulab::select {

/// For a load, the argument and the byte of it at which the load starts.
using FieldLoads = llvm::DenseMap<const llvm::Instruction*, isa::Uniform>;

/// The loads from by-value structs whose chains of offsets are all constant, so that the uniforms can serve them.
[[nodiscard]] FieldLoads find_field_loads(const BlockOrder& order, const SourceMap& sources, mir::Remarks& remarks);

}  // namespace qpulab::select
