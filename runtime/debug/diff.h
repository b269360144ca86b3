#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compiler.h"

namespace qpulab::debug {

struct DiffLine {
    enum class Kind : std::uint8_t { same, removed, added };

    Kind kind = Kind::same;
    std::string text;

    bool operator==(const DiffLine&) const = default;
};

/// LLVM numbers its values afresh each time it prints, so lines of its IR that differ only in those count as the same.
/// Its debug information is left out.
[[nodiscard]] std::vector<DiffLine> diff_ir(const std::string& before, const std::string& after,
                                            compiler::Language language);

}  // namespace qpulab::debug
