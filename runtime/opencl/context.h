#pragma once

#include <string>
#include <vector>

#include "runtime/opencl/object.h"

namespace qpulab::opencl {

struct Context : Object<Context, _cl_context, CL_INVALID_CONTEXT> {
    using Listener = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

    Context(std::vector<cl_context_properties> given, Listener on_error, void* data)
        : properties(std::move(given)), listener(on_error), listener_data(data) {}

    /// For what an error code cannot say: tells the user, and the host program if it listens.
    void report(const std::string& message) const {
        tell_user(message);
        if (listener != nullptr) listener(message.c_str(), nullptr, 0, listener_data);
    }

    const std::vector<cl_context_properties> properties;
    const Listener listener;
    void* const listener_data;
};

}  // namespace qpulab::opencl
