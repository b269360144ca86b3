#pragma once

#include "compiler/select/memory_operations.h"

namespace qpulab::select {

/// Emits the kernel's blocks for one tile, in their order and under their lane masks.
void select_body(const BlockOrder& order, const Divergence& divergence, const SourceMap& sources, mir::Builder& builder,
                 const TileLoop& tiles, Values& values, MemoryOperations& memory);

}  // namespace qpulab::select
