#include "runtime/launch/draft.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/launch/arguments.h"
#include "runtime/launch/contents.h"
#include "runtime/launch/toml_text.h"
#include "runtime/load_program.h"

namespace qpulab::runtime {
namespace {

using Kind = isa::DataType::Kind;
using ParameterKind = isa::Parameter::Kind;

constexpr std::uint32_t assembly_words = 4096;
constexpr std::uint64_t largest_drafted_buffer = std::uint64_t{16} << 20;

std::string value_of(const isa::DataType& type, const Guess& guess) {
    if (type.kind == Kind::scalar) return is_float(type.scalar) ? "1.0" : std::to_string(guess.integer);
    std::vector<std::string> parts;
    if (type.kind != Kind::structure) {
        parts.assign(
            type.count,
            value_of(type.kind == Kind::array ? type.members.at(0) : isa::DataType{.scalar = type.scalar}, guess));
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    for (const isa::DataType& member : type.members) {
        parts.push_back(fmt::format("{} = {}", toml_key(member.field), value_of(member, guess)));
        if (is_union(type)) break;
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

/// Code reads a uniform for each dimension that it knows of.
std::uint32_t dimensions_of(const isa::Kernel& kernel) {
    std::uint32_t dimensions = 1;
    for (std::uint32_t d = 0; d < 3; ++d) {
        const auto is_of_dimension = [d](const isa::Uniform& uniform) {
            return uniform.index == d &&
                   (uniform.kind == isa::UniformKind::global_offset || uniform.kind == isa::UniformKind::first_tile);
        };
        const std::vector<isa::Uniform>& stream = kernel.variants.back().uniforms;
        const bool is_required = kernel.required_local_size && (*kernel.required_local_size)[d] > 1;
        if (is_required || std::ranges::any_of(stream, is_of_dimension)) dimensions = d + 1;
    }
    return dimensions;
}

Draft::Argument draft_argument(const isa::Parameter& parameter, std::uint64_t items, std::uint64_t count,
                               const Guess& guess) {
    const auto& [name, kind, type] = parameter;
    const bool is_buffer = kind != ParameterKind::value && kind != ParameterKind::local_pointer;
    if (const auto fault = is_buffer ? element_fault(type) : size_fault(type)) {
        throw InputError(fmt::format("parameter '{}': {}", name, *fault));
    }
    if (kind == ParameterKind::value) return {name, type.name, value_of(type, guess)};
    const std::uint64_t size = std::max(type.size, 1U);
    if (kind == ParameterKind::local_pointer) {
        const std::uint64_t wanted = std::uint64_t{isa::max_group_size} * std::min(guess.room, 16U);
        return {name, fmt::format("__local {} *", type.name), "",
                Draft::Buffer{std::min(wanted, max_local_argument_bytes / size), true}};
    }
    count = std::min(count, std::max(items, largest_drafted_buffer / size));
    const bool holds_floats = std::ranges::all_of(components_of(type), is_float, &Component::type);
    return {name, fmt::format("__{} {} *", kind == ParameterKind::global_pointer ? "global" : "constant", type.name),
            "",
            Draft::Buffer{.count = count,
                          .most = holds_floats ? std::nullopt : std::optional(guess.integer - 1),
                          .least = guess.least}};
}

std::string table_of(const Draft::Buffer& buffer) {
    if (buffer.is_local) return fmt::format("{{ local = {} }}", buffer.count);
    const std::string type = buffer.type.empty() ? "" : fmt::format("type = {}, ", toml_string(buffer.type));
    if (!buffer.file.empty()) return fmt::format("{{ {}file = {} }}", type, toml_string(buffer.file));
    const bool is_bounded = buffer.most && buffer.fill == "random";
    return fmt::format("{{ {}count = {}, fill = {}{}{} }}", type, buffer.count, toml_string(buffer.fill),
                       is_bounded && buffer.least != 0 ? fmt::format(", min = {}", buffer.least) : "",
                       is_bounded ? fmt::format(", max = {}", *buffer.most) : "");
}

}  // namespace

std::vector<isa::Kernel> read_kernels(const std::filesystem::path& path, const std::string& options) {
    const std::string text = to_launch_file({.source = path.filename(), .options = options});
    compiler::Options settings = options_for(parse_launch_file(text, path), {.level = 1});
    settings.guards = {{}};
    std::vector<isa::Kernel> kernels = load_program(path, settings).program.kernels;
    if (kernels.empty()) throw InputError({path.string()}, "the file has no kernel");
    return kernels;
}

Draft draft_launch(const isa::Kernel& kernel, const std::filesystem::path& source, const Guess& guess) {
    if (kernel.variants.back().tiling == isa::Tiling::none) {
        return {
            .source = source,
            .qpus = "1",
            .uniforms = R"("data", "$index", "$count")",
            .arguments = {{"data", "", "", Draft::Buffer{.count = assembly_words, .fill = "zero", .type = "uint"}}}};
    }
    const std::uint32_t dimensions = dimensions_of(kernel);
    isa::Extent global{guess.side, dimensions > 1 ? guess.side : 1, dimensions > 2 ? std::min(guess.side, 4U) : 1};
    for (std::uint32_t d = 0; kernel.required_local_size && d < dimensions; ++d) {
        const std::uint32_t length = (*kernel.required_local_size)[d];
        global[d] = (global[d] + length - 1) / length * length;
    }
    Draft draft{.source = source,
                .kernel = kernel.name,
                .global = fmt::to_string(fmt::join(global.begin(), global.begin() + dimensions, ", "))};
    if (guess.group_side != 0 && !kernel.required_local_size) {
        draft.local = fmt::to_string(fmt::join(std::vector(dimensions, guess.group_side), ", "));
    }
    // Otherwise there is room for a row of `side` for each work-item, or for a border round a picture.
    const std::uint32_t spare = guess.is_snug ? 1 : dimensions == 1 ? guess.side : 4;
    const std::uint64_t count = isa::volume(global) * spare * guess.room;
    for (const isa::Parameter& parameter : kernel.parameters)
        draft.arguments.push_back(draft_argument(parameter, isa::volume(global), count, guess));
    return draft;
}

std::string to_launch_file(const Draft& draft) {
    std::string text = fmt::format("source = {}\n", toml_string(draft.source.string()));
    if (!draft.kernel.empty()) text += fmt::format("kernel = {}\n", toml_string(draft.kernel));
    if (!draft.options.empty()) text += fmt::format("options = {}\n", toml_string(draft.options));
    if (!draft.global.empty()) text += fmt::format("global = [{}]\n", draft.global);
    if (!draft.local.empty()) text += fmt::format("local = [{}]\n", draft.local);
    if (!draft.qpus.empty()) text += fmt::format("qpus = {}\n", draft.qpus);
    if (!draft.uniforms.empty()) text += fmt::format("uniforms = [{}]\n", draft.uniforms);
    if (!draft.arguments.empty()) text += "\n[args]\n";
    for (const auto& [name, type, value, buffer] : draft.arguments) {
        const bool has_comment = !type.empty() && type.find_first_of("\r\n") == std::string::npos;
        text += fmt::format("{} = {}{}\n", toml_key(name), buffer ? table_of(*buffer) : value,
                            has_comment ? "  # " + type : "");
    }
    return text;
}

}  // namespace qpulab::runtime
