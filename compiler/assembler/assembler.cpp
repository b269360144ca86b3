#include "compiler/assembler/assembler.h"

#include <fmt/core.h>

#include "compiler/assembler/limits.h"
#include "compiler/assembler/pass.h"
#include "isa/code_file.h"
#include "isa/restrictions.h"
#include "support/byte_order_mark.h"
#include "support/error.h"
#include "support/files.h"

namespace qpulab::assembler {
namespace {

std::string definitions_as_source(const Options& options) {
    std::string text;
    for (const std::string& definition : options.definitions) {
        if (definition.find_first_of("\r\n") != std::string::npos) throw InputError("a definition must be one line");
        const std::size_t equals = definition.find('=');
        text += fmt::format(".set {}, {}\n", definition.substr(0, equals),
                            equals == std::string::npos ? "1" : definition.substr(equals + 1));
    }
    return text;
}

/// Code can depend on labels that come later, so passes repeat until every label stays where it was.
std::unique_ptr<Pass> settle(Sources& sources, const std::filesystem::path& file, std::string_view text,
                             const Options& options) {
    const std::vector<Line>& lines = sources.add(file.string(), std::string(text));
    std::span<const Line> definitions;
    if (!options.definitions.empty()) definitions = sources.add("<command line>", definitions_as_source(options));
    std::unique_ptr<Pass> earlier;
    for (int count = 0; count < max_passes; ++count) {
        auto pass = std::make_unique<Pass>(sources, options, earlier.get());
        pass->run(definitions);
        pass->run(lines);
        if (pass->output().is_settled()) {
            if (pass->first_error()) throw InputError(InputError::Formatted{*pass->first_error()});
            return pass;
        }
        earlier = std::move(pass);
    }
    throw InputError({file.string()}, "the labels never settle: the amount of code depends on where they are");
}

void warn_of_restrictions(Pass& pass, std::vector<std::uint64_t> code) {
    const std::vector<Slot>& slots = pass.output().slots();
    for (std::size_t at = 0; at < slots.size(); ++at) {
        if (slots[at].is_data) code[at] = isa::nop_word;
    }
    for (const isa::Violation& violation : isa::check_restrictions(code)) {
        if (!violation.depends_on_lanes) pass.warn(slots[violation.instruction].origin, violation.message);
    }
}

}  // namespace

Assembly assemble(std::string_view text, const std::filesystem::path& file, const Options& options) {
    Sources sources;
    const std::unique_ptr<Pass> pass = settle(sources, file, without_byte_order_mark(text), options);
    const Output& output = pass->output();
    if (output.slots().empty()) throw InputError({file.string()}, "the file has no instructions");

    Assembly assembly{.program = isa::program_of_code(file.stem().string(), output.code())};
    isa::Variant& variant = assembly.program.kernels.front().variants.front();
    variant.debug.files = sources.names();
    variant.debug.symbols = output.symbols();
    for (const Slot& slot : output.slots()) variant.debug.lines.push_back(slot.origin.line);
    warn_of_restrictions(*pass, variant.code);
    assembly.warnings = pass->warnings();
    return assembly;
}

Assembly assemble_file(const std::filesystem::path& file, const Options& options) {
    return assemble(read_text(file), file, options);
}

}  // namespace qpulab::assembler
