#include "runtime/read_code.h"

#include "isa/code_file.h"
#include "isa/program_file.h"
#include "isa/vc4c_module.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/files.h"

namespace qpulab::runtime {

isa::Program read_code(const std::filesystem::path& path) {
    const std::string bytes = read_file(path, max_text_bytes);
    const std::string extension = extension_of(path);
    const std::string file = path.string();
    if (isa::is_program_file(bytes) || extension == isa::program_file_extension) {
        return isa::parse_program_file(bytes, file);
    }
    if (isa::is_vc4c_module(bytes)) return isa::parse_vc4c_module(bytes, file);
    if (extension == ".hex") return isa::program_of_code(path.stem().string(), isa::parse_hex(read_text(path), file));
    if (extension == ".bin") return isa::program_of_code(path.stem().string(), isa::parse_bin(bytes, file));
    throw InputError({file}, "not a compiled program, nor named .cl, .ll, .bc, .mir, .qasm, .hex or .bin");
}

}  // namespace qpulab::runtime
