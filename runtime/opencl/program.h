#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "runtime/opencl/context.h"
#include "runtime/opencl/executable.h"

namespace qpulab::opencl {

/// What the last build, compilation or link left.
struct Build {
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::shared_ptr<const Binary> binary;
    std::shared_ptr<Executable> executable;
};

/// What a program's kernels hold. While any of them does, it cannot be built again.
struct Loan {
    std::shared_ptr<Executable> executable;
};

class Program : public Object<Program, _cl_program, CL_INVALID_PROGRAM> {
public:
    /// With no text, it is to be linked.
    Program(std::shared_ptr<Context> owner, std::optional<std::string> text);
    /// Throws InputError.
    Program(std::shared_ptr<Context> owner, Binary binary);

    // Each returns the code of its API call, and leaves the reasons in the log. Each throws CL_INVALID_OPERATION if
    // the program is not of a kind that it applies to, has kernels, or is being built.
    [[nodiscard]] cl_int build(const std::string& options);
    [[nodiscard]] cl_int compile(const std::string& options, std::span<const compiler::Source> headers);
    [[nodiscard]] cl_int link(const std::string& options, std::span<const std::shared_ptr<const Binary>> inputs);

    [[nodiscard]] Build last_build() const;

    /// Throws CL_INVALID_PROGRAM_EXECUTABLE.
    [[nodiscard]] std::shared_ptr<const Loan> lend_executable();

    const std::shared_ptr<Context> context;
    const std::optional<std::string> source;

private:
    struct Failures {
        cl_int of_options;
        cl_int of_code;
    };

    /// `read_options` and `make` throw InputError. `make` gives the binary, and adds to the log.
    cl_int attempt(const std::string& options, Failures failures, const std::function<void()>& read_options,
                   const std::function<Binary(std::string&)>& make);
    [[nodiscard]] Binary compile_source(const std::vector<std::string>& options,
                                        std::span<const compiler::Source> headers, std::string& log) const;

    const std::string file_name_;  ///< Stands for the source in messages.
    std::shared_ptr<const Binary> given_;
    mutable std::mutex mutex_;
    Build build_;
    std::weak_ptr<const Loan> lent_;
};

}  // namespace qpulab::opencl
