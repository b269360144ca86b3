#pragma once

// Writes modules in VC4C's format, around kernels in assembly.

#include <algorithm>
#include <string>
#include <vector>

#include "isa/code_file.h"
#include "tests/isa/assembly.h"

namespace qpulab::test {

struct Vc4cWriter {
    static constexpr std::uint64_t global_pointer = 4 | std::uint64_t{2} << 55 | std::uint64_t{1} << 60;
    static constexpr std::uint64_t local_pointer = 4 | std::uint64_t{4} << 55 | std::uint64_t{1} << 60;
    static constexpr std::uint64_t by_value = std::uint64_t{1} << 49 | std::uint64_t{1} << 60;
    static constexpr std::uint64_t in_vpm = std::uint64_t{1} << 54;

    struct Parameter {
        std::string name;
        std::string type;
        std::uint64_t bits = 0;  ///< Its size and flags.
    };

    std::vector<Parameter> parameters;
    std::uint32_t implicit_uniforms = 0;
    std::uint64_t required_size = 0;
    std::vector<std::uint64_t> data;
    std::string assembly = "thrend\nnop\nnop";

    [[nodiscard]] std::vector<std::uint64_t> words() const {
        std::vector<std::uint64_t> module{0xdeadbeafdeadbeaf, 0, 0, required_size,
                                          implicit_uniforms | std::uint64_t{1} << 32};
        const auto append = [&](const std::vector<std::uint64_t>& more) {
            module.insert(module.end(), more.begin(), more.end());
        };
        const auto append_text = [&](const std::string& text) {
            append(isa::parse_bin(text + std::string(-text.size() % 8, '\0'), ""));
        };
        append_text("kernel_one");
        for (const Parameter& parameter : parameters) {
            module.push_back(parameter.bits | parameter.name.size() << 18 | parameter.type.size() << 30);
            append_text(parameter.name);
            append_text(parameter.type);
        }
        append({0x0200'0c, 0x41, 0});  // An entry of 12 bytes of metadata, and the end of the headers.
        module[1] = 1 | module.size() << 10 | data.size() << 26;
        append(data);
        module.push_back(0);
        const std::vector<std::uint64_t> code = words_of(assembly);
        module[2] = module.size() | code.size() << 24 | std::uint64_t{10} << 46 | parameters.size() << 56;
        append(code);
        return module;
    }

    [[nodiscard]] std::string binary() const { return isa::to_bin(words()); }
};

}  // namespace qpulab::test
