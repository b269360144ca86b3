#include "runtime/opencl/program.h"

#include <fmt/core.h>

#include <atomic>

#include "compiler/frontend/objects.h"
#include "runtime/load_program.h"
#include "runtime/opencl/build_options.h"
#include "support/error.h"

namespace qpulab::opencl {
namespace {

std::string next_file_name() {
    static std::atomic<unsigned> programs = 0;
    return fmt::format("program{}.cl", ++programs);
}

/// With its byte-order mark, or by the zero that is half of its first character.
bool is_utf16(std::string_view text) {
    return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.find('\0') < 2;
}

Binary link_binaries(std::span<const std::shared_ptr<const Binary>> inputs, cl_program_binary_type type) {
    Binary linked{.type = type};
    std::vector<compiler::Source> objects;
    for (const auto& input : inputs) {
        objects.push_back(input->object());
        linked.options.insert(linked.options.end(), input->options.begin(), input->options.end());
        linked.sources.insert(linked.sources.end(), input->sources.begin(), input->sources.end());
    }
    linked.code = frontend::link_objects(objects);
    return linked;
}

}  // namespace

Program::Program(std::shared_ptr<Context> owner, std::optional<std::string> text)
    : context(std::move(owner)), source(std::move(text)), file_name_(source ? next_file_name() : "") {}

Program::Program(std::shared_ptr<Context> owner, Binary binary)
    : context(std::move(owner)), given_(std::make_shared<const Binary>(std::move(binary))), build_{.binary = given_} {
    if (given_->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) build_.executable = std::make_shared<Executable>(given_);
}

cl_int Program::attempt(const std::string& options, Failures failures, const std::function<void()>& read_options,
                        const std::function<Binary(std::string&)>& make) {
    std::unique_lock lock(mutex_);
    require(lent_.expired() && build_.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION);
    const Build before = std::exchange(build_, {.status = CL_BUILD_IN_PROGRESS, .options = options});
    lock.unlock();

    Build result{.status = CL_BUILD_ERROR, .options = options, .binary = given_};
    cl_int code = failures.of_options;
    try {
        read_options();
        code = failures.of_code;
        const auto binary = std::make_shared<const Binary>(make(result.log));
        if (binary->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
            const bool is_unchanged = given_ != nullptr && before.executable != nullptr;
            result.executable = is_unchanged ? before.executable : std::make_shared<Executable>(binary);
        }
        result.binary = binary;
        result.status = CL_BUILD_SUCCESS;
        code = CL_SUCCESS;
    } catch (const InputError& error) {
        result.log += fmt::format("{}\n", error.what());
    } catch (const std::exception& error) {
        result.log += fmt::format("internal error: {}\n", error.what());
    }
    lock.lock();
    build_ = std::move(result);
    return code;
}

Binary Program::compile_source(const std::vector<std::string>& options, std::span<const compiler::Source> headers,
                               std::string& log) const {
    Binary binary{
        .type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, .options = options, .sources = {{file_name_, *source}}};
    binary.sources.insert(binary.sources.end(), headers.begin(), headers.end());
    for (const compiler::Source& given : binary.sources) {
        if (is_utf16(given.text))
            throw InputError({given.path}, "the source is not UTF-8 text: it was saved as UTF-16");
    }
    auto compiled = frontend::compile_object(
        binary.sources.front(), runtime::with_level_applied({.build_options = options}).build_options, headers);
    binary.code = std::move(compiled.output);
    log += compiled.warnings;
    return binary;
}

cl_int Program::build(const std::string& options) {
    require(source || given_ != nullptr, CL_INVALID_OPERATION);
    std::vector<std::string> words;
    return attempt(
        options, {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}, [&] { words = read_compiler_options(options); },
        [&](std::string& log) {
            Binary binary = source ? compile_source(words, {}, log) : *given_;
            binary.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
            return binary;
        });
}

cl_int Program::compile(const std::string& options, std::span<const compiler::Source> headers) {
    require(source.has_value(), CL_INVALID_OPERATION);
    std::vector<std::string> words;
    return attempt(
        options, {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE},
        [&] { words = read_compiler_options(options); },
        [&](std::string& log) { return compile_source(words, headers, log); });
}

cl_int Program::link(const std::string& options, std::span<const std::shared_ptr<const Binary>> inputs) {
    bool is_library = false;
    return attempt(
        options, {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE}, [&] { is_library = asks_for_library(options); },
        [&](std::string& /*log*/) {
            return link_binaries(inputs,
                                 is_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        });
}

Build Program::last_build() const {
    const std::scoped_lock lock(mutex_);
    return build_;
}

std::shared_ptr<const Loan> Program::lend_executable() {
    const std::scoped_lock lock(mutex_);
    require(build_.executable != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
    auto loan = lent_.lock();
    if (loan == nullptr) lent_ = loan = std::make_shared<const Loan>(build_.executable);
    return loan;
}

}  // namespace qpulab::opencl
