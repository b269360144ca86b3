#pragma once

#include <cstdint>
#include <vector>

#include "compiler/emit/bundle.h"

namespace qpulab::emit {

struct Word {
    isa::Instruction instruction;
    Bundle operations;  ///< Empty in a word that only fills out a sequence.
    mir::Origin origin;
};

/// A lowered function as machine instructions. It points into the function.
struct Layout {
    std::vector<Word> words;
    std::vector<std::uint32_t> block_starts;  ///< And the end of the last block, after which come tables and routines.
};

[[nodiscard]] Layout lay_out(const mir::Function& function);

}  // namespace qpulab::emit
