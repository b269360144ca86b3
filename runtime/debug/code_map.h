#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isa/program.h"
#include "runtime/profile/register_use.h"

namespace qpulab::debug {

/// A line of a listing: an instruction of the chip, or of machine IR.
struct Row {
    std::string label;
    std::string text;
    isa::SourceLine line;
};

/// A line of a file, without its column.
struct FileLine {
    std::string file;
    std::uint32_t line = 0;

    auto operator<=>(const FileLine&) const = default;
};

/// A variant's listing, and where in it each line of the source begins.
///
/// Scheduling scatters a line's instructions among those of others. It *begins* at its first instruction in each
/// basic block, so that a step by line does not go to and fro.
class CodeMap {
public:
    explicit CodeMap(const isa::Variant& variant);

    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    [[nodiscard]] const std::vector<std::string>& files() const { return files_; }
    [[nodiscard]] std::optional<FileLine> line_of(std::uint32_t instruction) const;
    [[nodiscard]] std::optional<FileLine> resolve(const isa::SourceLine& line) const;

    /// Those that any instruction reads or writes.
    [[nodiscard]] const profile::RegisterSet& registers_used() const { return registers_used_; }

    /// For each instruction, whether a line begins there.
    [[nodiscard]] const std::vector<bool>& beginnings() const { return beginnings_; }

    /// Where the line begins, counting only the instructions that `accepts`. What has been hoisted to where no
    /// work-item is running is left out, unless that is all.
    [[nodiscard]] std::vector<std::uint32_t> beginnings_of(
        const FileLine& line, const std::function<bool(std::uint32_t)>& accepts = {}) const;

    [[nodiscard]] std::vector<std::uint32_t> instructions_of(const FileLine& line) const;

    /// The line itself if it has code, or else the next that has.
    [[nodiscard]] std::optional<FileLine> line_with_code(const FileLine& line) const;

private:
    std::vector<Row> rows_;
    std::vector<std::string> files_;
    std::vector<std::uint32_t> blocks_;  ///< The number of each instruction's.
    std::vector<bool> is_borrowed_;
    std::vector<bool> has_work_items_;
    std::vector<bool> beginnings_;
    profile::RegisterSet registers_used_;
};

/// The one spelling of a path by which files are told apart.
[[nodiscard]] std::string canonical_name(const std::string& path);

}  // namespace qpulab::debug
