#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <initializer_list>
#include <string>

#include "runtime/data/scalars.h"
#include "support/error.h"

namespace qpulab::runtime {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

inline isa::DataType type(std::string_view name) { return builtin_type(name).value(); }

/// `struct item { uchar tag; float2 at; }`
inline isa::DataType item_type() {
    isa::DataType item{.kind = isa::DataType::Kind::structure, .name = "item", .size = 16};
    item.members = {type("uchar"), type("float2")};
    item.members[0].field = "tag";
    item.members[1].field = "at";
    item.members[1].offset = 8;
    return item;
}

template <typename T>
Bytes bytes_of(std::initializer_list<T> values) {
    Bytes bytes(values.size() * sizeof(T));
    std::memcpy(bytes.data(), values.begin(), bytes.size());
    return bytes;
}

/// The message of the InputError that `action` throws.
template <typename Action>
std::string error_of(Action action) {
    try {
        (void)action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

}  // namespace qpulab::runtime
