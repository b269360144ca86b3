#pragma once

#include <string>
#include <vector>

#include "qpulab/emulator.h"
#include "runtime/launch/arguments.h"

namespace qpulab::api {

/// A caller's arguments, checked against the kernel and copied for the device. Throws InputError.
class Binding {
public:
    /// For a compiled kernel.
    Binding(const isa::Kernel& kernel, const std::vector<Argument>& arguments);
    /// For assembly.
    explicit Binding(const std::vector<std::vector<Argument>>& uniforms);

    [[nodiscard]] bool are_distinct() const { return are_distinct_; }
    [[nodiscard]] runtime::Arguments take_arguments() { return std::move(arguments_); }

    /// `buffers` are those of the arguments, after the run. Returns the names of those that have changed but are const.
    [[nodiscard]] std::vector<std::string> write_back(const std::vector<runtime::Buffer>& buffers) const;

private:
    runtime::BufferIndex add_buffer(const std::string& name, const isa::DataType& element, const Argument::Data& data);

    runtime::Arguments arguments_;
    std::vector<Argument::Data> origins_;  ///< Of each buffer.
    bool are_distinct_ = true;
};

}  // namespace qpulab::api
