#include "runtime/opencl/launch_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "isa/program_file.h"
#include "runtime/launch/toml_text.h"
#include "runtime/load_program.h"

namespace qpulab::opencl {
namespace {

using isa::DataType;
using runtime::toml_key;
using runtime::toml_string;

std::string toml_scalar(isa::ScalarType type, const std::uint8_t* bytes) {
    const runtime::Number value = runtime::load_scalar(bytes, type);
    const std::string text = runtime::format_scalar(value, type);
    if (runtime::is_float(type)) return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    return value > INT64_MAX ? fmt::format("\"{:#x}\"", static_cast<std::uint64_t>(value)) : text;
}

std::string toml_value(const DataType& type, const std::uint8_t* bytes);

/// Of a union, only the largest.
void add_toml_fields(std::vector<std::string>& fields, const DataType& type, const std::uint8_t* bytes) {
    std::span members(type.members);
    if (runtime::is_union(type)) members = {std::ranges::max_element(members, {}, &DataType::size), 1};
    for (const DataType& member : members) {
        if (member.field.empty()) {
            add_toml_fields(fields, member, bytes + member.offset);
        } else {
            fields.push_back(toml_key(member.field) + " = " + toml_value(member, bytes + member.offset));
        }
    }
}

std::string toml_value(const DataType& type, const std::uint8_t* bytes) {
    if (type.kind == DataType::Kind::scalar) return toml_scalar(type.scalar, bytes);
    std::vector<std::string> items;
    if (type.kind == DataType::Kind::structure) {
        add_toml_fields(items, type, bytes);
        return fmt::format("{{ {} }}", fmt::join(items, ", "));
    }
    const DataType item = type.kind == DataType::Kind::array
                              ? type.members.at(0)
                              : DataType{.size = runtime::size_of(type.scalar), .scalar = type.scalar};
    for (std::uint32_t i = 0; i < type.count; ++i) items.push_back(toml_value(item, bytes + i * item.size));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

/// A launch file's folders are relative to it, and the host's to where the host runs.
std::vector<std::string> with_absolute_includes(std::vector<std::string> options) {
    for (std::size_t i = 0; i < options.size(); ++i) {
        if (options[i] == "-I") {
            ++i;
            options[i] = std::filesystem::absolute(options[i]).string();
        } else if (options[i].starts_with("-I")) {
            options[i] = "-I" + std::filesystem::absolute(options[i].substr(2)).string();
        }
    }
    return options;
}

/// Adds the program's files, and gives the lines that name them. One text is given as it is, so that it can be edited.
std::string add_program(Files& files, const Binary& binary) {
    std::string source = isa::is_program_file(binary.code) ? "program.qprog" : "program.bc";
    std::vector<std::string> options;
    for (const compiler::Source& text : binary.sources)
        files[std::filesystem::path(text.path).filename().string()] = text.text;
    if (binary.sources.size() == 1) {
        source = binary.sources[0].path;
        options = binary.options;
        if (binary.sources[0].text.find("include") != std::string::npos) options.insert(options.begin(), "-I.");
    } else {
        files[source] = binary.code;
        const int level = runtime::with_level_applied({.build_options = binary.options}).level;
        if (level != compiler::Options{}.level) options.push_back(fmt::format("-O{}", level));
    }
    options = with_absolute_includes(std::move(options));
    std::ranges::transform(options, options.begin(), toml_string);
    return fmt::format("source = {}\noptions = [{}]\n", toml_string(source), fmt::join(options, ", "));
}

std::string range_lines(const runtime::Range& range) {
    const auto line = [&](const char* key, const isa::Extent& extent) {
        return fmt::format("{} = [{}]\n", key, fmt::join(std::span(extent).first(range.dimensions), ", "));
    };
    return line("global", range.global) + (range.local ? line("local", *range.local) : "") +
           (range.offset != isa::Extent{} ? line("offset", range.offset) : "");
}

std::size_t elements_for(std::size_t bytes, const DataType& element) {
    const std::size_t size = std::max(element.size, 1U);
    return (bytes + size - 1) / size;
}

}  // namespace

Files launch_folder_for(const Launch& launch) {
    if (!runtime::are_distinct(launch.arguments)) return {};
    const isa::Kernel& kernel = launch.code->kernel;
    Files files;
    std::string text = add_program(files, launch.executable->binary()) +
                       fmt::format("kernel = {}\n{}\n[args]\n", toml_string(kernel.name), range_lines(launch.range));
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const auto& [name, kind, type] = kernel.parameters[i];
        text += toml_key(name) + " = ";
        if (const auto* bytes = std::get_if<runtime::Bytes>(&launch.arguments[i])) {
            text += toml_value(type, bytes->data()) + '\n';
        } else if (const auto* local = std::get_if<runtime::LocalArgument>(&launch.arguments[i])) {
            text += fmt::format("{{ local = {} }}\n", elements_for(local->size, type));
        } else if (launch.buffers[i] != nullptr) {
            const std::span contents = launch.buffers[i]->contents();
            std::string& file = files[name + ".raw"];
            file.assign(reinterpret_cast<const char*>(contents.data()), contents.size());
            file.resize(elements_for(contents.size(), type) * type.size);
            text += fmt::format("{{ file = {} }}\n", toml_string(name + ".raw"));
        } else {
            return {};
        }
    }
    files["launch.toml"] = text;
    return files;
}

}  // namespace qpulab::opencl
