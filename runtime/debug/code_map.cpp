#include "runtime/debug/code_map.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>
#include <tuple>
#include <utility>

#include "isa/disassembler.h"
#include "isa/instruction.h"

namespace qpulab::debug {
namespace {

/// In a listing only instructions are indented, and each ends with its address as a comment.
std::vector<Row> rows_of(const isa::Variant& variant) {
    std::vector<Row> rows;
    std::istringstream listing(isa::listing(variant));
    std::string label;
    for (std::string text; std::getline(listing, text);) {
        if (text.starts_with(':') && label.empty()) label = text.substr(1);
        if (!text.starts_with(' ')) continue;
        text.erase(text.find_last_not_of(' ', text.rfind('#') - 1) + 1);
        const bool has_line = rows.size() < variant.debug.lines.size();
        rows.push_back({std::exchange(label, {}), text.substr(text.find_first_not_of(' ')),
                        has_line ? variant.debug.lines[rows.size()] : isa::SourceLine{}});
    }
    return rows;
}

/// Assembly is in its author's order, so there a line that comes again, as under `.rep`, begins again.
std::vector<std::uint32_t> blocks_of(const isa::Variant& variant, const std::vector<Row>& rows) {
    constexpr std::size_t branch_length = isa::branch_delay_slots + 1;
    std::vector<std::uint32_t> blocks(rows.size());
    for (std::size_t at = 1; at < rows.size(); ++at) {
        const bool follows_branch = at >= branch_length && isa::decode(variant.code[at - branch_length]).is_branch();
        const bool is_new_statement = variant.tiling == isa::Tiling::none && rows[at].line != rows[at - 1].line;
        blocks[at] = blocks[at - 1] + (follows_branch || is_new_statement || !rows[at].label.empty() ? 1 : 0);
    }
    return blocks;
}

/// A delay slot may hold work from one side of its branch, done in case that side is taken. Its line then begins there.
std::vector<bool> find_borrowed_slots(const isa::Variant& variant, const std::vector<Row>& rows,
                                      const std::vector<std::uint32_t>& blocks) {
    const auto has_line = [&](std::int64_t start, const isa::SourceLine& line) {
        for (std::int64_t at = start; at >= 0 && at < std::ssize(rows) && blocks[at] == blocks[start]; ++at) {
            if (rows[at].line.line == line.line && rows[at].line.file == line.file) return true;
        }
        return false;
    };
    std::vector<bool> is_borrowed(rows.size());
    for (std::int64_t at = 0; variant.tiling != isa::Tiling::none && at < std::ssize(rows); ++at) {
        const isa::Instruction branch = isa::decode(variant.code[at]);
        const std::int64_t next = std::min(at + isa::branch_delay_slots + 1, std::ssize(rows));
        for (std::int64_t slot = at + 1; branch.is_branch() && slot < next; ++slot) {
            is_borrowed[slot] =
                has_line(isa::branch_target(branch, at).value_or(-1), rows[slot].line) ||
                (branch.branch_condition != isa::BranchCondition::always && has_line(next, rows[slot].line));
        }
    }
    return is_borrowed;
}

}  // namespace

std::string canonical_name(const std::string& path) {
    std::error_code error;
    const std::filesystem::path canonical =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    return error ? path : canonical.string();
}

CodeMap::CodeMap(const isa::Variant& variant)
    : rows_(rows_of(variant)),
      blocks_(blocks_of(variant, rows_)),
      is_borrowed_(find_borrowed_slots(variant, rows_, blocks_)),
      has_work_items_(rows_.size()),
      beginnings_(rows_.size()) {
    for (const std::string& file : variant.debug.files) files_.push_back(canonical_name(file));
    for (const auto& [read, written] : profile::registers_used(variant.code)) registers_used_ |= read | written;
    for (const auto* counts : {&variant.debug.tiles_left, &variant.debug.tiles_after}) {
        for (const isa::Residence& count : *counts) {
            std::fill(has_work_items_.begin() + count.begin, has_work_items_.begin() + count.end, true);
        }
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> latest_block;
    for (std::size_t at = 0; at < rows_.size(); ++at) {
        const isa::SourceLine& line = rows_[at].line;
        const auto [entry, is_new] = latest_block.try_emplace({line.file, line.line}, blocks_[at]);
        beginnings_[at] =
            line.line != 0 && !is_borrowed_[at] && (std::exchange(entry->second, blocks_[at]) != blocks_[at] || is_new);
    }
}

std::optional<FileLine> CodeMap::resolve(const isa::SourceLine& line) const {
    if (line.line == 0 || line.file >= files_.size()) return std::nullopt;
    return FileLine{files_[line.file], line.line};
}

std::optional<FileLine> CodeMap::line_of(std::uint32_t instruction) const {
    return instruction < rows_.size() ? resolve(rows_[instruction].line) : std::nullopt;
}

std::vector<std::uint32_t> CodeMap::instructions_of(const FileLine& line) const {
    std::vector<std::uint32_t> instructions;
    for (std::uint32_t at = 0; at < rows_.size(); ++at) {
        if (rows_[at].line.line == line.line && line_of(at) == line) instructions.push_back(at);
    }
    return instructions;
}

std::vector<std::uint32_t> CodeMap::beginnings_of(const FileLine& line,
                                                  const std::function<bool(std::uint32_t)>& accepts) const {
    std::vector<std::uint32_t> found = instructions_of(line);
    if (accepts) std::erase_if(found, std::not_fn(accepts));
    const auto prefer = [&](auto is_better) {
        if (std::ranges::any_of(found, is_better)) std::erase_if(found, std::not_fn(is_better));
    };
    prefer([&](std::uint32_t at) -> bool { return has_work_items_[at]; });
    prefer([&](std::uint32_t at) { return !is_borrowed_[at]; });
    found.erase(std::ranges::unique(found, {}, [&](std::uint32_t at) { return blocks_[at]; }).begin(), found.end());
    return found;
}

std::optional<FileLine> CodeMap::line_with_code(const FileLine& line) const {
    std::optional<FileLine> nearest;
    for (const Row& row : rows_) {
        if (row.line.line < line.line || (nearest && row.line.line >= nearest->line)) continue;
        if (const auto found = resolve(row.line); found && found->file == line.file) nearest = found;
    }
    return nearest;
}

}  // namespace qpulab::debug
