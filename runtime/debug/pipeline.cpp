#include "runtime/debug/pipeline.h"

#include <algorithm>
#include <cctype>
#include <dtl/dtl.hpp>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "runtime/load_program.h"

namespace qpulab::debug {
namespace {

using compiler::Language;

std::vector<std::string> lines_of(const std::string& ir, Language language) {
    std::vector<std::string> lines;
    std::istringstream text(ir);
    for (std::string line; std::getline(text, line);) {
        if (language == Language::llvm_ir) {
            if (line.starts_with("    #dbg_") || line.starts_with("; Function Attrs")) continue;
            line.erase(
                std::min({line.find(", !"), line.find(line.starts_with("define") ? " !" : "  ; preds"), line.size()}));
            line.erase(line.find_last_not_of(' ') + 1);
        }
        lines.push_back(line);
    }
    return lines;
}

std::string without_numbering(const std::string& line) {
    std::string kept;
    for (const char c : line) {
        const bool is_in_number = kept.empty() || kept.back() == '%' || kept.back() == '#';
        if (!is_in_number || std::isdigit(static_cast<unsigned char>(c)) == 0) kept += c;
    }
    return kept;
}

}  // namespace

std::vector<DiffLine> diff_ir(const std::string& before, const std::string& after, Language language) {
    const std::array sides{lines_of(before, language), lines_of(after, language)};
    std::unordered_map<std::string, std::size_t> numbers;
    std::array<std::vector<std::size_t>, 2> keys;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        for (const std::string& line : sides.at(side)) {
            const std::string key = language == Language::llvm_ir ? without_numbering(line) : line;
            keys.at(side).push_back(numbers.try_emplace(key, numbers.size()).first->second);
        }
    }
    dtl::Diff<std::size_t> differ(keys[0], keys[1], true);
    differ.compose();

    std::vector<DiffLine> diff;
    auto old_line = sides[0].begin();
    auto new_line = sides[1].begin();
    for (const auto& [key, edit] : differ.getSes().getSequence()) {
        if (edit.type == dtl::SES_DELETE) {
            diff.push_back({DiffLine::Kind::removed, *old_line++});
            continue;
        }
        if (edit.type == dtl::SES_COMMON) ++old_line;
        diff.push_back({edit.type == dtl::SES_ADD ? DiffLine::Kind::added : DiffLine::Kind::same, *new_line++});
    }
    return diff;
}

std::size_t PassEffect::count(DiffLine::Kind kind) const { return std::ranges::count(diff, kind, &DiffLine::kind); }

std::optional<Pipeline> trace_pipeline(const Build& build, const std::stop_token& token) {
    if (build.passes.empty()) return std::nullopt;
    const runtime::LaunchFile file = build.request.launch_file();
    compiler::Trace trace;
    compiler::Options options = runtime::options_for(file, build.request.compilation);
    options.trace = &trace;
    const isa::Program program = runtime::load_program(file, options).program;
    const std::vector<isa::Variant>& variants = runtime::kernel_for(file, program).variants;
    const auto variant = std::ranges::find(variants, build.variant.code, &isa::Variant::code);
    if (variant == variants.end()) return std::nullopt;
    const compiler::Trace::Variant& traced = trace.variants.at(variant - variants.begin());

    Pipeline pipeline{.unallocated = chart_unallocated(traced.unallocated)};
    const std::string* before = nullptr;
    Language language = Language::opencl_c;
    for (const auto& [pass, is_on] : build.passes) {
        if (token.stop_requested()) return std::nullopt;
        PassEffect& effect = pipeline.effects.emplace_back();
        const auto step = traced.steps.find(pass.name);
        if (step == traced.steps.end()) continue;
        const auto& [ir, remarks] = step->second;
        effect.remarks = remarks;
        if (ir.empty()) continue;
        effect.starts_ir = std::exchange(language, pass.makes) != pass.makes;
        effect.diff = diff_ir(effect.starts_ir ? ir : *before, ir, language);
        before = &ir;
    }
    return pipeline;
}

}  // namespace qpulab::debug
