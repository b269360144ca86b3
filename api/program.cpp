#include <utility>

#include "api/contents.h"
#include "api/public_errors.h"
#include "compiler/assembler/assembler.h"
#include "isa/code_file.h"
#include "runtime/read_code.h"
#include "support/file_names.h"

namespace qpulab {
inline namespace v1 {
namespace {

Program program_of(isa::Program code, const std::vector<std::string>& warnings = {}) {
    Program::Contents contents{.program = std::move(code)};
    for (const std::string& warning : warnings) contents.warnings += warning + '\n';
    return Program(std::make_shared<const Program::Contents>(std::move(contents)));
}

Program program_of(assembler::Assembly assembly) { return program_of(std::move(assembly.program), assembly.warnings); }

}  // namespace

const Program::Contents& Program::contents() const {
    static const Contents nothing;
    return contents_ ? *contents_ : nothing;
}

const std::string& Program::warnings() const { return contents().warnings; }

Program assemble(std::string_view text) {
    return api::with_public_errors([&] { return program_of(assembler::assemble(text)); });
}

Program from_instructions(std::span<const std::uint64_t> instructions) {
    return program_of(isa::program_of_code("code", {instructions.begin(), instructions.end()}));
}

Program load(const std::filesystem::path& path) {
    return api::with_public_errors([&] {
        if (extension_of(path) == ".qasm") return program_of(assembler::assemble_file(path));
        if (has_extension(path, {".cl", ".opencl", ".ll", ".bc", ".mir"}))
            throw InputError({path.string()}, "this is a source, for compile_file() or 'qpulab compile'");
        return program_of(runtime::read_code(path));
    });
}

}  // namespace v1
}  // namespace qpulab
