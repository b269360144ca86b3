// Whole programs as assembly, with everything that is not code in comments.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>
#include <set>
#include <sstream>

#include "isa/disassembler.h"
#include "isa/instruction.h"
#include "isa/names.h"
#include "isa/range_guard.h"
#include "support/error.h"
#include "support/files.h"

namespace qpulab::isa {
namespace {

/// Users' text, made safe to stand in a comment.
std::string one_line(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    text.erase(0, text.find_first_not_of(' '));
    text.erase(text.find_last_not_of(' ') + 1);
    return text;
}

/// Gives out valid labels, each once.
class LabelNames {
public:
    std::string take(std::string wanted) {
        std::ranges::replace_if(wanted, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
        if (wanted.empty() || std::isdigit(static_cast<unsigned char>(wanted.front())) != 0) wanted.insert(0, "L");
        std::string name = wanted;
        while (!taken_.insert(name).second) name = fmt::format("{}_{}", wanted, taken_.size() + retries_++);
        return name;
    }

private:
    std::set<std::string> taken_;
    std::size_t retries_ = 0;
};

std::optional<std::size_t> target_within(const Variant& variant, std::size_t at) {
    const Instruction instruction = decode(variant.code[at]);
    if (!instruction.is_branch() || undefined_encoding(instruction)) return std::nullopt;
    const auto target = branch_target(instruction, static_cast<std::int64_t>(at));
    if (!target || *target < 0 || *target > std::ssize(variant.code)) return std::nullopt;
    return *target;
}

std::multimap<std::size_t, std::string> labels_of(const Variant& variant, LabelNames& names) {
    std::multimap<std::size_t, std::string> labels;
    for (const Symbol& symbol : variant.debug.symbols) labels.emplace(symbol.instruction, names.take(symbol.name));
    for (std::size_t at = 0; at < variant.code.size(); ++at) {
        const auto target = target_within(variant, at);
        if (target && !labels.contains(*target)) {
            labels.emplace(*target, names.take(fmt::format("L{:04x}", *target * instruction_bytes)));
        }
    }
    return labels;
}

std::string source_comment(const DebugInfo& debug, const SourceLine& line, const SourceReader& source) {
    const std::string& file = debug.files.at(line.file);
    const std::string text = source ? one_line(source(file, line.line)) : "";
    return fmt::format("# {}:{}{}{}\n", one_line(std::filesystem::path(file).filename()), line.line,
                       text.empty() ? "" : ": ", text);
}

std::string variant_listing(const Variant& variant, const SourceReader& source, LabelNames& names) {
    const auto labels = labels_of(variant, names);
    std::string text;
    SourceLine shown;
    for (std::size_t at = 0; at <= variant.code.size(); ++at) {
        for (auto [label, end] = labels.equal_range(at); label != end; ++label) text += ":" + label->second + "\n";
        if (at == variant.code.size()) break;
        const SourceLine line = at < variant.debug.lines.size() ? variant.debug.lines[at] : SourceLine{};
        if (line.line != 0 && (line.line != shown.line || line.file != shown.file)) {
            text += source_comment(variant.debug, line, source);
            shown = line;
        }
        const auto target = target_within(variant, at);
        text += fmt::format("    {:<63} # {:04x}\n",
                            disassemble(variant.code[at], target ? labels.lower_bound(*target)->second : ""),
                            at * instruction_bytes);
    }
    return text;
}

std::string uniform_text(const Kernel& kernel, const Uniform& uniform) {
    std::string text(name(uniform.kind));
    if (names_parameter(uniform.kind)) {
        text += " " + one_line(kernel.parameters.at(uniform.index).name);
        if (uniform.offset != 0) text += fmt::format(" + {}", uniform.offset);
    } else if (names_dimension(uniform.kind)) {
        text += fmt::format("[{}]", uniform.index);
    }
    return text;
}

std::string launch_comment(const Kernel& kernel, const Variant& variant) {
    std::string text = fmt::format("# kernel {}: {} instructions", one_line(kernel.name), variant.code.size());
    if (const auto& size = variant.guard.local_size) {
        text += fmt::format(", for groups of {} x {} x {}", (*size)[0], (*size)[1], (*size)[2]);
    }
    if (variant.guard.distinct_buffers) text += ", for buffers that do not overlap";
    if (variant.guard.local_in_vpm) text += ", with local memory in the VPM";
    if (variant.guard.range != RangeGuard{}) text += ", for " + describe(variant.guard.range);
    if (variant.takes_turns) text += ", with 32 work-items on a QPU in two turns";
    if (variant.tiling == Tiling::columns) text += ", with lanes along y";
    if (variant.tiling == Tiling::row_pairs) text += ", with two rows at a time";
    if (variant.tiling == Tiling::items) text += ", with one work-item on a QPU";
    text += "\n";
    for (std::size_t index = 0; index < variant.uniforms.size(); ++index) {
        text += fmt::format("#   uniform {}: {}\n", index, uniform_text(kernel, variant.uniforms[index]));
    }
    return text;
}

std::vector<std::string> lines_of_file(const std::string& file) {
    // A program can name any file. A pipe has been read already, or would never end.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return {};
    std::vector<std::string> lines;
    try {
        std::istringstream text(read_text(file));
        for (std::string line; std::getline(text, line);) lines.push_back(line);
    } catch (const InputError&) {
        return {};
    }
    return lines;
}

}  // namespace

std::string listing(const Variant& variant, const SourceReader& source) {
    LabelNames names;
    return variant_listing(variant, source, names);
}

std::string listing(const Program& program, const SourceReader& source) {
    LabelNames names;
    std::string text;
    for (const Kernel& kernel : program.kernels) {
        for (const Variant& variant : kernel.variants) {
            if (!text.empty()) text += "\n";
            text += launch_comment(kernel, variant) + variant_listing(variant, source, names);
        }
    }
    return text;
}

SourceReader source_from_disk() {
    auto files = std::make_shared<std::map<std::string, std::vector<std::string>>>();
    return [files](const std::string& file, std::uint32_t line) {
        const auto [entry, is_new] = files->try_emplace(file);
        if (is_new) entry->second = lines_of_file(file);
        return line >= 1 && line <= entry->second.size() ? entry->second[line - 1] : std::string();
    };
}

}  // namespace qpulab::isa
