#include "runtime/debug/pipeline.h"

#include <algorithm>
#include <utility>

#include "runtime/load_program.h"

namespace qpulab::debug {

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
    auto language = compiler::Language::opencl_c;
    for (const compiler::PassDescription& pass : build.passes) {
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
