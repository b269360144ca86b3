#include "runtime/data/buffer.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

namespace qpulab::runtime {
namespace {

constexpr std::size_t differences_shown = 3;

/// Numbers the values of a type so that neighbours differ by one.
Number ordinal(const std::uint8_t* bytes, isa::ScalarType type) {
    if (!is_float(type)) return load_scalar(bytes, type);
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes, size_of(type));
    const std::uint32_t sign = 1U << (8 * size_of(type) - 1);
    return (bits & sign) != 0 ? -static_cast<Number>(bits - sign) : bits;
}

bool agree(const std::uint8_t* actual, const std::uint8_t* expected, isa::ScalarType type, const Tolerance& tolerance) {
    const Number got = load_scalar(actual, type);
    const Number wanted = load_scalar(expected, type);
    if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return true;
    if (!std::isfinite(got) || !std::isfinite(wanted) || (tolerance.floats_only && !is_float(type))) return false;
    const Number error = std::abs(got - wanted);
    return error <= tolerance.absolute || error <= tolerance.relative * std::abs(wanted) ||
           std::abs(ordinal(actual, type) - ordinal(expected, type)) <= tolerance.ulp;
}

}  // namespace

std::optional<std::string> describe_difference(const Buffer& actual, const Bytes& expected,
                                               const Tolerance& tolerance) {
    if (actual.bytes.size() != expected.size()) throw std::logic_error("compared buffers differ in size");
    if (actual.bytes == expected) return std::nullopt;

    const std::vector<Component> components = components_of(actual.element);
    std::size_t differences = 0;
    std::string examples;
    for (std::size_t index = 0; index < actual.count(); ++index) {
        for (const auto& [offset, type, path] : components) {
            const std::uint8_t* got = &actual.bytes[index * actual.element.size + offset];
            const std::uint8_t* wanted = &expected[index * actual.element.size + offset];
            if (agree(got, wanted, type, tolerance) || ++differences > differences_shown) continue;
            examples += fmt::format("{} {}[{}]{} is {}, not {}", differences == 1 ? ":" : ";", actual.name, index, path,
                                    format_scalar(load_scalar(got, type), type),
                                    format_scalar(load_scalar(wanted, type), type));
        }
    }
    if (differences == 0) return std::nullopt;
    return fmt::format("{} of the {} values of '{}' {} wrong{}", differences, actual.count() * components.size(),
                       actual.name, differences == 1 ? "is" : "are", examples);
}

}  // namespace qpulab::runtime
