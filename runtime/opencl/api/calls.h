#pragma once

// The API's calls are written as functions that throw Error. The templates here give them the form that the loader
// expects, and each file enters its own in the table.

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/opencl/cl.h"

namespace qpulab::opencl {

void add_buffer_calls(cl_icd_dispatch& table);
void add_build_calls(cl_icd_dispatch& table);
void add_context_calls(cl_icd_dispatch& table);
void add_device_calls(cl_icd_dispatch& table);
void add_event_calls(cl_icd_dispatch& table);
void add_kernel_calls(cl_icd_dispatch& table);
void add_launch_calls(cl_icd_dispatch& table);
void add_platform_calls(cl_icd_dispatch& table);
void add_program_calls(cl_icd_dispatch& table);
void add_queue_calls(cl_icd_dispatch& table);
void add_refused_calls(cl_icd_dispatch& table);
void add_transfer_calls(cl_icd_dispatch& table);

/// The code for the exception that is being handled.
[[nodiscard]] cl_int code_of_exception() noexcept;

/// Stores a result that the caller need not ask for.
template <typename Value>
void give(Value* target, std::type_identity_t<Value> value) {
    if (target != nullptr) *target = value;
}

/// The answer to a query: a number, a handle, an array of either, or text.
class Info {
public:
    template <typename Value>
        requires std::is_scalar_v<Value>
    Info(Value value) : Info(std::vector{value}) {}

    template <typename Value>
    Info(const std::vector<Value>& values)
        : bytes_(reinterpret_cast<const char*>(values.data()),
                 reinterpret_cast<const char*>(values.data() + values.size())) {}

    Info(const std::string& text) : bytes_(text + '\0') {}
    Info(const char* text) : Info(std::string(text)) {}

    void reply(std::size_t capacity, void* value, std::size_t* size) const {
        if (value != nullptr) {
            require(capacity >= bytes_.size(), CL_INVALID_VALUE);
            bytes_.copy(static_cast<char*>(value), bytes_.size());
        }
        give(size, bytes_.size());
    }

private:
    std::string bytes_;
};

template <auto function>
struct Entry;

/// A function with no result becomes a call that returns its code.
template <typename... Parameters, void (*function)(Parameters...)>
struct Entry<function> {
    static cl_int CL_API_CALL call(Parameters... arguments) noexcept {
        try {
            function(arguments...);
            return CL_SUCCESS;
        } catch (...) {
            return code_of_exception();
        }
    }
};

/// One that returns a handle or a pointer gains a last parameter for its code.
template <typename Result, typename... Parameters, Result* (*function)(Parameters...)>
struct Entry<function> {
    static Result* CL_API_CALL call(Parameters... arguments, cl_int* code) noexcept {
        try {
            Result* result = function(arguments...);
            give(code, CL_SUCCESS);
            return result;
        } catch (...) {
            give(code, code_of_exception());
            return nullptr;
        }
    }
};

/// One that returns Info gains the three parameters that end every query.
template <typename... Parameters, Info (*function)(Parameters...)>
struct Entry<function> {
    static cl_int CL_API_CALL call(Parameters... arguments, std::size_t capacity, void* value,
                                   std::size_t* size) noexcept {
        try {
            function(arguments...).reply(capacity, value, size);
            return CL_SUCCESS;
        } catch (...) {
            return code_of_exception();
        }
    }
};

template <auto function>
inline constexpr auto entry = Entry<function>::call;

}  // namespace qpulab::opencl
