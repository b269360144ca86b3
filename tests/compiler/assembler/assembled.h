#pragma once

// In these, `|` with a space on each side ends a line.

#include <gmock/gmock.h>

#include "isa/disassembler.h"
#include "tests/isa/assembly.h"

namespace qpulab::assembler {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

inline std::string with_newlines(std::string source) {
    for (std::size_t at = 0; (at = source.find(" | ")) != std::string::npos;) source.replace(at, 3, "\n");
    return source;
}

/// The disassembly of what the source assembles to.
inline std::string assembled(const std::string& source) {
    std::string text;
    for (const std::uint64_t word : test::words_of(with_newlines(source))) {
        text += (text.empty() ? "" : " | ") + isa::disassemble(word);
    }
    return text;
}

inline std::string error_of(const std::string& source) {
    return test::input_error([&] { (void)assemble(with_newlines(source), "a.qasm"); });
}

inline std::vector<std::string> warnings_of(const std::string& source) {
    return assemble(with_newlines(source), "a.qasm").warnings;
}

}  // namespace qpulab::assembler
