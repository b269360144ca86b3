#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/debug/code_map.h"

namespace qpulab::debug {

struct DiffLine {
    enum class Kind : std::uint8_t { same, removed, added };

    Kind kind = Kind::same;
    std::string text;

    bool operator==(const DiffLine&) const = default;
};

/// Pairs of lines, counted from 0 and in order: as many as the two sides have in common.
using Matches = std::vector<std::pair<std::size_t, std::size_t>>;

[[nodiscard]] Matches match_texts(const std::string& before, const std::string& after);
/// Instructions match if they differ only in their registers and the labels that they go to.
[[nodiscard]] Matches match_listings(const std::vector<Row>& before, const std::vector<Row>& after);

/// LLVM numbers its values afresh each time it prints, so lines of its IR that differ only in those count as the same.
/// Its debug information is left out.
[[nodiscard]] std::vector<DiffLine> diff_ir(const std::string& before, const std::string& after,
                                            compiler::Language language);

}  // namespace qpulab::debug
