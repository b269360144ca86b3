#include "runtime/opencl/binary.h"

#include <fmt/core.h>
#include <zlib.h>

#include <charconv>

#include "isa/program_file.h"
#include "support/error.h"
#include "support/format_version.h"

namespace qpulab::opencl {
namespace {

constexpr std::string_view binary_heading = "qpulab binary ";
constexpr std::uint32_t format_version = 1;

/// Its length never varies.
std::string checksum_line(std::string_view bytes) {
    return fmt::format("{:08x}\n", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

void require_sound(bool condition) {
    if (!condition) throw InputError("the binary is damaged, or is not from qpulab");
}

std::size_t take_number(std::string_view& rest) {
    std::size_t number = 0;
    const auto [end, fault] = std::from_chars(rest.begin(), rest.end(), number);
    require_sound(fault == std::errc() && end != rest.end() && *end == '\n');
    rest = {end + 1, rest.end()};
    return number;
}

std::string take_text(std::string_view& rest) {
    const std::size_t size = take_number(rest);
    require_sound(size <= rest.size());
    std::string text(rest.substr(0, size));
    rest.remove_prefix(size);
    return text;
}

}  // namespace

compiler::Source Binary::object() const {
    return {sources.empty() ? "binary" : sources.front().path, code, compiler::Language::llvm_ir};
}

std::string to_bytes(const Binary& binary) {
    if (isa::is_program_file(binary.code)) return binary.code;
    std::string bytes(binary_heading);
    const auto put_number = [&](std::size_t number) { bytes += fmt::format("{}\n", number); };
    const auto put_text = [&](const std::string& text) {
        put_number(text.size());
        bytes += text;
    };
    put_number(format_version);
    put_number(binary.type);
    put_text(binary.code);
    put_number(binary.options.size());
    for (const std::string& option : binary.options) put_text(option);
    put_number(binary.sources.size());
    for (const compiler::Source& source : binary.sources) {
        put_text(source.path);
        put_text(source.text);
    }
    return bytes + checksum_line(bytes);
}

Binary parse_binary(std::string_view bytes) {
    if (!bytes.starts_with(binary_heading) && isa::is_program_file(bytes))
        return {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE, .code = std::string(bytes)};
    require_sound(bytes.starts_with(binary_heading));
    std::string_view rest = bytes.substr(binary_heading.size());
    if (const auto fault = version_fault("binary", take_number(rest), format_version)) throw InputError(*fault);
    const std::size_t checksum_size = checksum_line("").size();
    require_sound(rest.size() >= checksum_size &&
                  bytes.ends_with(checksum_line(bytes.substr(0, bytes.size() - checksum_size))));
    rest.remove_suffix(checksum_size);

    Binary binary{.type = static_cast<cl_program_binary_type>(take_number(rest)), .code = take_text(rest)};
    for (std::size_t count = take_number(rest); count != 0; --count) binary.options.push_back(take_text(rest));
    for (std::size_t count = take_number(rest); count != 0; --count)
        binary.sources.push_back({take_text(rest), take_text(rest)});
    return binary;
}

}  // namespace qpulab::opencl
