#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compiler/assembler/builder.h"
#include "compiler/assembler/statement.h"

namespace qpulab::assembler {

struct Encoded {
    std::uint64_t word = isa::nop_word;
    std::optional<Label> target;  ///< Of a relative branch, whose offset depends on where it ends up.
    std::vector<Remark> warnings;
};

/// Fits a statement into one instruction, choosing among equal words as vc4asm does. Throws LineError.
[[nodiscard]] Encoded encode_statement(const Statement& statement);

}  // namespace qpulab::assembler
