#include <algorithm>
#include <mutex>
#include <utility>

#include "api/contents.h"
#include "api/public_errors.h"
#include "compiler/frontend/objects.h"
#include "qpulab/qpulab.h"
#include "runtime/load_program.h"

namespace qpulab {
inline namespace v1 {
namespace {

/// Compiles a kernel once for each kind of launch.
class Specialiser {
public:
    Specialiser(compiler::Source source, compiler::Options options)
        : source_(std::move(source)), options_(std::move(options)) {}

    isa::Kernel code_for(const std::string& kernel, const isa::Guard& guard) {
        const std::scoped_lock lock(mutex_);
        for (const auto& [made_for, code] : made_) {
            if (made_for == guard && code.name == kernel) return code;
        }
        options_.kernel = kernel;
        options_.guards = {guard};
        return made_.emplace_back(guard, compiler::compile(source_, options_).output.kernels.at(0)).second;
    }

private:
    std::mutex mutex_;
    compiler::Source source_;
    compiler::Options options_;
    std::vector<std::pair<isa::Guard, isa::Kernel>> made_;
};

Program compile_source(compiler::Source source, const Compilation& compilation) {
    compiler::Options options = runtime::with_level_applied({
        .build_options = compilation.options,
        .disabled_passes = compilation.disable,
        .enabled_passes = compilation.enable,
        .plugins = {compilation.plugins.begin(), compilation.plugins.end()},
    });
    Program::Contents contents;
    if (source.language == compiler::Language::opencl_c) {
        // Clang runs only now, for the included files may have changed by the time of a launch.
        auto object = frontend::compile_object(source, std::exchange(options.build_options, {}));
        source = {source.path, std::move(object.output), compiler::Language::llvm_ir};
        contents.warnings = std::move(object.warnings);
    }
    auto compiled = compiler::compile(source, options);
    contents.program = std::move(compiled.output);
    contents.warnings += compiled.warnings;
    if (source.language != compiler::Language::machine_ir) {
        contents.specialise = std::bind_front(&Specialiser::code_for,
                                              std::make_shared<Specialiser>(std::move(source), std::move(options)));
    }
    return Program(std::make_shared<const Program::Contents>(std::move(contents)));
}

}  // namespace

Program compile(std::string_view source, const Compilation& compilation) {
    return api::with_public_errors([&] { return compile_source({"<input>", std::string(source)}, compilation); });
}

Program compile_file(const std::filesystem::path& path, const Compilation& compilation) {
    return api::with_public_errors([&] {
        auto source = runtime::read_source(path);
        if (!source)
            throw InputError({path.string()}, "a source is named .cl, .ll, .bc or .mir; load() reads the rest");
        return compile_source(std::move(*source), compilation);
    });
}

}  // namespace v1
}  // namespace qpulab
