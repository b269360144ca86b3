#include "api/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "support/error.h"

namespace qpulab::api {
namespace {

using isa::DataType;
using isa::ScalarType;

[[noreturn]] void refuse(const std::string& name, std::string_view reason) {
    throw InputError(fmt::format("argument '{}': {}", name, reason));
}

runtime::Bytes bytes_of(const Argument::Data& data) {
    const auto* start = reinterpret_cast<const std::uint8_t*>(data.bytes.data());
    return {start, start + data.bytes.size()};
}

runtime::Bytes bytes_of(const std::string& name, const Argument::Number& number, ScalarType type) {
    if (const auto reason = runtime::misfit(number.value, type)) refuse(name, *reason);
    runtime::Bytes bytes(runtime::size_of(type));
    runtime::store_scalar(bytes.data(), type, number.value);
    return bytes;
}

/// Catches doubles or ints that are given for floats, and structs of another size. Bytes may stand for anything, on
/// either side.
void check_layout(const std::string& name, const DataType& type, const Argument::Data& data) {
    if (type.size <= 1 || (data.has_numbers && data.leaf_size == 1 && data.item_size == 1)) return;
    const bool takes_numbers = type.kind == DataType::Kind::scalar || type.kind == DataType::Kind::vector;
    if (takes_numbers && data.has_numbers &&
        (data.leaf_size != runtime::size_of(type.scalar) || data.has_floats != (type.scalar == ScalarType::f32))) {
        refuse(name, fmt::format("the kernel takes {}, but is given {}-bit {}", type.name, data.leaf_size * 8,
                                 data.has_floats ? "floats" : "integers"));
    }
    const bool is_flat = data.has_numbers && data.item_size == data.leaf_size;
    const bool are_both_structs = type.kind == DataType::Kind::structure && !data.has_numbers;
    if (is_flat || (are_both_structs ? data.leaf_size == type.size : data.item_size % type.size == 0)) return;
    refuse(name, fmt::format("the kernel's {} has {} bytes, but each item that is given has {}", type.name, type.size,
                             are_both_structs ? data.leaf_size : data.item_size));
}

runtime::Bytes value_of(const isa::Parameter& parameter, const Argument& argument) {
    const DataType& type = parameter.type;
    const auto* number = std::get_if<Argument::Number>(&argument.held());
    if (type.kind == DataType::Kind::scalar) {
        if (number == nullptr) refuse(parameter.name, fmt::format("the kernel takes one {}: give a number", type.name));
        return bytes_of(parameter.name, *number, type.scalar);
    }
    const auto* data = std::get_if<Argument::Data>(&argument.held());
    if (data != nullptr) check_layout(parameter.name, type, *data);
    // A vector of three may come without its padding.
    const std::size_t least =
        type.kind == DataType::Kind::vector ? type.count * runtime::size_of(type.scalar) : type.size;
    if (data == nullptr || (data->bytes.size() != type.size && data->bytes.size() != least)) {
        refuse(parameter.name,
               fmt::format("the kernel takes one {}: give an array or a struct of {} bytes", type.name, type.size));
    }
    runtime::Bytes bytes = bytes_of(*data);
    bytes.resize(type.size);
    return bytes;
}

runtime::LocalArgument local_of(const isa::Parameter& parameter, const Argument& argument) {
    const std::uint32_t most = runtime::max_local_argument_bytes / std::max(parameter.type.size, 1U);
    const auto* local = std::get_if<Local>(&argument.held());
    if (local == nullptr || local->count < 1 || local->count > most)
        refuse(parameter.name, fmt::format("it is a __local pointer: give Local{{ELEMENTS}}, from 1 to {}", most));
    return {static_cast<std::uint32_t>(local->count) * parameter.type.size};
}

std::uint32_t word_of(const std::string& name, const Argument::Number& number) {
    const ScalarType type = number.is_float ? ScalarType::f32 : number.value < 0 ? ScalarType::i32 : ScalarType::u32;
    std::uint32_t word = 0;
    std::memcpy(&word, bytes_of(name, number, type).data(), sizeof word);
    return word;
}

bool overlap(std::span<const std::byte> one, std::span<const std::byte> other) {
    return std::less()(one.data(), other.data() + other.size()) && std::less()(other.data(), one.data() + one.size());
}

}  // namespace

Binding::Binding(const isa::Kernel& kernel, const std::vector<Argument>& arguments) {
    if (arguments.size() != kernel.parameters.size()) {
        throw InputError(fmt::format("the number of arguments is {}, but kernel '{}' takes {}", arguments.size(),
                                     kernel.name, kernel.parameters.size()));
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const isa::Parameter& parameter = kernel.parameters[i];
        if (parameter.kind == isa::Parameter::Kind::value) {
            arguments_.parameters.emplace_back(value_of(parameter, arguments[i]));
        } else if (parameter.kind == isa::Parameter::Kind::local_pointer) {
            arguments_.parameters.emplace_back(local_of(parameter, arguments[i]));
        } else if (const auto* data = std::get_if<Argument::Data>(&arguments[i].held())) {
            check_layout(parameter.name, parameter.type, *data);
            arguments_.parameters.emplace_back(add_buffer(parameter.name, parameter.type, *data));
        } else {
            refuse(parameter.name, fmt::format("it is a buffer of {}: give a vector or a span", parameter.type.name));
        }
    }
}

Binding::Binding(const std::vector<std::vector<Argument>>& uniforms) {
    const DataType byte = *runtime::builtin_type("uchar");
    arguments_.uniforms.resize(std::max<std::size_t>(uniforms.size(), 1));
    for (std::size_t program = 0; program < uniforms.size(); ++program) {
        auto& words = arguments_.uniforms[program];
        for (const Argument& uniform : uniforms[program]) {
            const std::string name = fmt::format("uniforms[{}][{}]", program, words.size());
            if (const auto* number = std::get_if<Argument::Number>(&uniform.held())) {
                words.emplace_back(word_of(name, *number));
            } else if (const auto* data = std::get_if<Argument::Data>(&uniform.held())) {
                words.emplace_back(add_buffer(name, byte, *data));
            } else {
                refuse(name, "a uniform is a number or a buffer");
            }
        }
    }
}

runtime::BufferIndex Binding::add_buffer(const std::string& name, const DataType& element, const Argument::Data& data) {
    if (data.is_value) refuse(name, "a struct is passed by value; to make it a buffer, give std::span(&it, 1)");
    const std::size_t size = data.bytes.size();
    if (size == 0 || size > runtime::max_buffer_bytes || size % std::max(element.size, 1U) != 0) {
        refuse(name, fmt::format("it has {} bytes; a buffer of {} needs a multiple of {}, from {} to {}", size,
                                 element.name, element.size, element.size, runtime::max_buffer_bytes));
    }
    for (std::size_t index = 0; index < origins_.size(); ++index) {
        Argument::Data& origin = origins_[index];
        if (!overlap(origin.bytes, data.bytes)) continue;
        if (origin.bytes.data() != data.bytes.data() || origin.bytes.size() != size) {
            refuse(name, fmt::format("it partly overlaps '{}'; two buffers must be the same, or apart",
                                     arguments_.buffers[index].name));
        }
        are_distinct_ = false;
        if (origin.results == nullptr) origin.results = data.results;
        return {index};
    }
    origins_.push_back(data);
    arguments_.buffers.push_back({name, element, bytes_of(data)});
    return {origins_.size() - 1};
}

std::vector<std::string> Binding::write_back(const std::vector<runtime::Buffer>& buffers) const {
    std::vector<std::string> lost;
    for (std::size_t index = 0; index < origins_.size(); ++index) {
        const Argument::Data& origin = origins_[index];
        const auto bytes = std::as_bytes(std::span(buffers[index].bytes));
        if (origin.results != nullptr) {
            std::ranges::copy(bytes, origin.results);
        } else if (!origin.owner && !std::ranges::equal(bytes, origin.bytes)) {
            lost.push_back(buffers[index].name);
        }
    }
    return lost;
}

}  // namespace qpulab::api
