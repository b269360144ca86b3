#pragma once

#include <string>
#include <string_view>

#include "runtime/data/buffer.h"

namespace qpulab::runtime {

[[nodiscard]] bool is_npy(std::string_view file);

/// The contents of a NumPy file as an array of `element`, in C order whatever the file's shape, order and byte order.
/// Numbers of another type are converted where they fit. So are records with a number for each scalar; other
/// records, and bytes given for a struct, are taken as they are.
/// Throws InputError, naming `path`.
[[nodiscard]] Bytes decode_npy(std::string_view file, const isa::DataType& element, const std::string& path);

/// A flat array of the buffer's scalar type, padding included; of bytes, for a struct.
[[nodiscard]] std::string encode_npy(const Buffer& buffer);

}  // namespace qpulab::runtime
