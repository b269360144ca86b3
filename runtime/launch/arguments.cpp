#include "runtime/launch/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "runtime/launch/contents.h"
#include "support/spelling.h"

namespace qpulab::runtime {
namespace {

using UniformWord = std::variant<std::uint32_t, BufferIndex>;

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
    std::vector<std::string> names;
    names.reserve(items.size());
    for (const Named& item : items) names.push_back(item.name);
    return names;
}

std::size_t index_of(const std::vector<Buffer>& buffers, const std::string& name) {
    return std::ranges::find(buffers, name, &Buffer::name) - buffers.begin();
}

/// TOML gives each key to the last table named above it, which is easy to forget.
void allow_names(const Setting& table, const std::vector<std::string>& known, std::string_view what) {
    for (const char* key : {"kernel", "options", "global", "local", "offset", "qpus", "uniforms", "version"}) {
        const Setting* item = table.find(key);
        if (item == nullptr || std::ranges::count(known, key) != 0) continue;
        throw InputError(item->key_position,
                         fmt::format("unknown {} '{}'; as a key of the launch, it must stand above [args]", what, key));
    }
    table.allow_keys(known, what);
}

/// The rest is for the code, the uniforms and the gaps between buffers.
constexpr std::uint64_t max_total_mib = 1000;

struct WantedBuffer {
    const Setting& setting;
    isa::DataType element;
    ContentsContext context;
};

/// The counts are added up first, so that too much is refused before any of it is made.
std::vector<Buffer> read_buffers(const std::vector<WantedBuffer>& wanted) {
    std::uint64_t total = 0;
    const auto add = [&](const Setting& setting, std::uint64_t bytes) {
        total += bytes;
        if (total > max_total_mib << 20)
            setting.fail(fmt::format("together, the buffers are larger than {} MiB of the GPU's 1 GiB", max_total_mib));
    };
    for (const auto& [setting, element, context] : wanted) add(setting, stated_size(setting, element));
    std::vector<Buffer> buffers;
    for (const auto& [setting, element, context] : wanted) {
        buffers.push_back({setting.key, element, read_contents(setting, element, context)});
        add(setting, buffers.back().bytes.size() - stated_size(setting, element));
    }
    return buffers;
}

LocalArgument read_local(const Setting& setting, const isa::DataType& element) {
    const Setting* count = setting.kind == Setting::Kind::table ? setting.find("local") : nullptr;
    if (count == nullptr) {
        setting.fail(fmt::format("'{}' is a __local pointer: give its size as {{ local = ELEMENTS }}", setting.key));
    }
    setting.allow_keys({"local"});
    return {count->as_count(1, max_local_argument_bytes / std::max(element.size, 1U)) * element.size};
}

Tolerance read_tolerance(const Setting& setting) {
    Tolerance tolerance;
    if (setting.kind != Setting::Kind::table) return tolerance;
    const auto bound = [&](std::string_view key) {
        const Setting* limit = setting.find(key);
        if (limit == nullptr) return 0.0;
        if (!(limit->as_number() >= 0)) limit->fail(fmt::format("'{}' must be 0 or more", key));
        return static_cast<double>(limit->value);
    };
    if (const Setting* ulp = setting.find("ulp")) tolerance.ulp = ulp->as_count(0, UINT32_MAX);
    tolerance.absolute = bound("abs");
    tolerance.relative = bound("rel");
    return tolerance;
}

/// Each has the seed of its buffer, so that a random fill can state that a buffer is unchanged.
void read_expectations(const LaunchFile& file, const std::vector<WantedBuffer>& wanted, Arguments& arguments) {
    allow_names(file.table("expect"), names_of(arguments.buffers), "buffer");
    for (const Setting& setting : file.table("expect").items) {
        const std::size_t index = index_of(arguments.buffers, setting.key);
        const Buffer& buffer = arguments.buffers[index];
        Bytes bytes = read_contents(setting, buffer.element,
                                    {file.folder, wanted[index].context.seed, buffer.count(), {"ulp", "abs", "rel"}});
        const bool says_nothing = setting.kind == Setting::Kind::table && setting.find("fill") == nullptr &&
                                  setting.find("values") == nullptr && setting.find("file") == nullptr;
        if (says_nothing) setting.fail("say what is expected with 'file', 'values' or 'fill'");
        if (bytes.size() != buffer.bytes.size()) {
            setting.fail(fmt::format("{} elements are expected, but the buffer '{}' has {}",
                                     bytes.size() / buffer.element.size, buffer.name, buffer.count()));
        }
        arguments.expectations.push_back({index, std::move(bytes), read_tolerance(setting), setting.key_position});
    }
}

isa::DataType read_element_type(const Setting& setting) {
    const Setting* name = setting.kind == Setting::Kind::table ? setting.find("type") : nullptr;
    if (name == nullptr) {
        setting.fail(fmt::format("assembly has no signature, so '{}' must give its type: {{ type = \"uint\", ... }}",
                                 setting.key));
    }
    const auto type = builtin_type(name->as_text());
    if (!type) name->fail(unknown_name("type", name->text, scalar_type_names()));
    return *type;
}

UniformWord read_uniform(const Setting& setting, const std::vector<Buffer>& buffers, std::uint32_t program,
                         std::uint32_t programs) {
    if (setting.kind == Setting::Kind::real) {
        return std::bit_cast<std::uint32_t>(static_cast<float>(setting.as_scalar(isa::ScalarType::f32)));
    }
    if (setting.kind == Setting::Kind::integer) {
        const Number value = setting.as_scalar(setting.value < 0 ? isa::ScalarType::i32 : isa::ScalarType::u32);
        return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
    }
    if (setting.kind != Setting::Kind::text) setting.fail_expecting("numbers and names");
    if (setting.text == "$index") return program;
    if (setting.text == "$count") return programs;
    const std::size_t index = index_of(buffers, setting.text);
    if (index < buffers.size()) return BufferIndex{index};
    std::vector<std::string> known = names_of(buffers);
    known.insert(known.end(), {"$index", "$count"});
    setting.fail(unknown_name("uniform", setting.text, known));
}

void read_uniforms(const LaunchFile& file, std::uint32_t programs, Arguments& arguments) {
    const Setting* uniforms = file.settings.find("uniforms");
    const bool own_lists =
        uniforms != nullptr && !uniforms->as_list().empty() && uniforms->items[0].kind == Setting::Kind::list;
    if (own_lists) {
        programs = uniforms->items.size();
        if (programs > max_qpus || file.qpus.value_or(programs) != programs) {
            uniforms->fail(
                fmt::format("there are {} lists of uniforms for {} QPUs", programs, file.qpus.value_or(max_qpus)));
        }
    }
    arguments.uniforms.resize(programs);
    for (std::uint32_t program = 0; uniforms != nullptr && program < programs; ++program) {
        for (const Setting& item : (own_lists ? uniforms->items[program] : *uniforms).as_list()) {
            arguments.uniforms[program].push_back(read_uniform(item, arguments.buffers, program, programs));
        }
    }
}

}  // namespace

Arguments read_arguments(const LaunchFile& file, const isa::Kernel& kernel) {
    if (file.settings.find("uniforms") != nullptr) {
        file.fail_at("uniforms", "'uniforms' is for assembly; a compiled kernel takes its arguments from [args]");
    }
    const Setting& args = file.table("args");
    allow_names(args, names_of(kernel.parameters), "argument");

    Arguments arguments;
    std::vector<WantedBuffer> wanted;
    for (const isa::Parameter& parameter : kernel.parameters) {
        const Setting* setting = args.find(parameter.name);
        if (setting == nullptr) {
            file.fail_at("args", fmt::format("[args] has no value for the parameter '{}' of kernel '{}'",
                                             parameter.name, kernel.name));
        }
        if (parameter.kind == isa::Parameter::Kind::value) {
            arguments.parameters.emplace_back(read_value(*setting, parameter.type));
        } else if (parameter.kind == isa::Parameter::Kind::local_pointer) {
            arguments.parameters.emplace_back(read_local(*setting, parameter.type));
        } else {
            arguments.parameters.emplace_back(BufferIndex{wanted.size()});
            const auto seed = static_cast<std::uint32_t>(arguments.parameters.size());
            wanted.push_back({*setting, parameter.type, {file.folder, seed}});
        }
    }
    arguments.buffers = read_buffers(wanted);
    read_expectations(file, wanted, arguments);
    return arguments;
}

Arguments read_assembly_arguments(const LaunchFile& file, std::uint32_t programs) {
    for (const char* key : {"global", "local", "offset"}) {
        if (file.settings.find(key) != nullptr) {
            file.fail_at(key, fmt::format("assembly has no '{}': give it 'qpus' and 'uniforms'", key));
        }
    }
    Arguments arguments;
    std::vector<WantedBuffer> wanted;
    for (const Setting& setting : file.table("args").as_table()) {
        const auto seed = static_cast<std::uint32_t>(wanted.size() + 1);
        wanted.push_back({setting, read_element_type(setting), {file.folder, seed, {}, {"type"}}});
    }
    arguments.buffers = read_buffers(wanted);
    read_uniforms(file, programs, arguments);
    read_expectations(file, wanted, arguments);
    return arguments;
}

}  // namespace qpulab::runtime
