#include "isa/program_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "isa/instruction.h"
#include "isa/names.h"
#include "isa/program_check.h"
#include "support/error.h"
#include "support/format_version.h"
#include "support/outline.h"

namespace qpulab::isa {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string_view>;

constexpr std::string_view format_name = "qpulab-program";
constexpr std::uint32_t format_version = 1;

// The format: the key of each member of a struct, and the name of each enumerator.

template <typename Struct, typename Of>
concept Is = std::same_as<std::remove_const_t<Struct>, Of>;

void members(Is<Program> auto& x, auto key) { key("kernels", x.kernels); }
void members(Is<Kernel> auto& x, auto key) {
    key("name", x.name)("parameters", x.parameters)("required_local_size", x.required_local_size)("variants",
                                                                                                  x.variants);
    key.optional("largest_group", x.largest_group, qpu_count * lane_count);
}
void members(Is<Parameter> auto& x, auto key) { key("name", x.name)("kind", x.kind)("type", x.type); }
void members(Is<DataType> auto& x, auto key) {
    key("kind", x.kind)("name", x.name)("size", x.size)("scalar", x.scalar)("count", x.count);
    key("members", x.members)("field", x.field)("offset", x.offset);
}
void members(Is<Variant> auto& x, auto key) {
    key("guard", x.guard)("tiling", x.tiling)("code", x.code)("uniforms", x.uniforms)("constants", x.constants);
    key("relocations", x.relocations)("local_bytes", x.local_bytes)("private_bytes", x.private_bytes);
    key.optional("vpm_rows", x.vpm_rows).optional("shared_vpm_rows", x.shared_vpm_rows);
    key.optional("takes_turns", x.takes_turns)("peak_registers", x.peak_registers)("debug", x.debug);
}
void members(Is<Guard> auto& x, auto key) {
    key("local_size", x.local_size)("distinct_buffers", x.distinct_buffers).optional("local_in_vpm", x.local_in_vpm);
    key.optional("range", x.range);
}
void members(Is<RangeGuard> auto& x, auto key) { key("least", x.least)("most", x.most)("multiple", x.multiple); }
void members(Is<Uniform> auto& x, auto key) { key("kind", x.kind)("index", x.index)("offset", x.offset); }
void members(Is<RegisterCounts> auto& x, auto key) { key("a", x.a)("b", x.b)("accumulators", x.accumulators); }
void members(Is<DebugInfo> auto& x, auto key) {
    key("files", x.files)("lines", x.lines)("symbols", x.symbols)("live_ranges", x.live_ranges);
    key("variables", x.variables)("tiles_left", x.tiles_left)("active_lanes", x.active_lanes)("spills", x.spills);
    key("tiles_after", x.tiles_after)("barriers", x.barriers).optional("turn", x.turn);
}
void members(Is<SourceLine> auto& x, auto key) { key("file", x.file)("line", x.line)("column", x.column); }
void members(Is<Symbol> auto& x, auto key) { key("name", x.name)("instruction", x.instruction); }
void members(Is<Storage> auto& x, auto key) { key("kind", x.kind)("index", x.index); }
void members(Is<Residence> auto& x, auto key) { key("begin", x.begin)("end", x.end)("storage", x.storage); }
void members(Is<LiveRange> auto& x, auto key) { key("value", x.value)("segments", x.segments); }
void members(Is<LiveRange::Segment> auto& x, auto key) {
    key("residence", x.residence)("only_for_masks", x.only_for_masks);
}
void members(Is<Variable> auto& x, auto key) {
    key("name", x.name)("function", x.function)("declared", x.declared)("type", x.type);
    key("pieces", x.pieces)("home", x.home);
}
void members(Is<Variable::Piece> auto& x, auto key) {
    key("offset", x.offset)("size", x.size)("residence", x.residence);
}
void members(Is<Variable::Home> auto& x, auto key) { key("space", x.space)("offset", x.offset); }

Names names(ScalarType) { return {scalar_type_names.begin(), scalar_type_names.end()}; }
Names names(DataType::Kind) { return {"scalar", "vector", "array", "structure"}; }
Names names(Parameter::Kind) { return {parameter_kind_names.begin(), parameter_kind_names.end()}; }
Names names(Tiling) { return {tiling_names.begin(), tiling_names.end()}; }
Names names(UniformKind) { return {uniform_kind_names.begin(), uniform_kind_names.end()}; }
Names names(Storage::Kind) { return {"accumulator", "file_a", "file_b", "vpm_row", "private_memory", "constant"}; }
Names names(Variable::Home::Space) { return {"constants", "local_memory", "private_memory"}; }

template <typename T>
concept Optional = requires(T x) { x.has_value(); };
template <typename T>
concept List = requires(T x) { x.emplace_back(); };

// Text is written directly, since a tree of all the debug information is slow to build.
template <typename T>
void write(std::string& text, const T& value);

struct MemberWriter {
    std::string& text;

    const MemberWriter& operator()(const char* key, const auto& member) const {
        text.append(text.back() == '{' ? "\"" : ",\"").append(key).append("\":");
        write(text, member);
        return *this;
    }

    const MemberWriter& optional(const char* key, const auto& member, auto... /*otherwise*/) const {
        return (*this)(key, member);
    }
};

template <typename T>
void write(std::string& text, const T& value) {
    // An instruction is text, since many JSON readers hold only 53 bits of a number.
    if constexpr (std::same_as<T, std::uint64_t>) {
        text += fmt::format("\"{:016x}\"", value);
    } else if constexpr (std::same_as<T, bool> || std::same_as<T, std::string>) {
        text += Json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
    } else if constexpr (std::is_integral_v<T>) {
        text += std::to_string(value);
    } else if constexpr (std::is_enum_v<T>) {
        text.append("\"").append(names(value).at(static_cast<std::size_t>(value))).append("\"");
    } else if constexpr (Optional<T>) {
        if (value) return write(text, *value);
        text += "null";
    } else if constexpr (List<T> || std::same_as<T, Extent>) {
        text += '[';
        for (const auto& element : value) write(text += text.back() == '[' ? "" : ",", element);
        text += ']';
    } else {
        members(value, MemberWriter{text += '{'});
        text += '}';
    }
}

/// A JSON value that is being read, and the key that it stands under.
struct Reader {
    const Json& json;
    const char* key = "";

    void require(bool holds, std::string_view what) const {
        if (!holds) throw Damage(fmt::format("'{}' should be {}", key, what));
    }

    const Reader& operator()(const char* member_key, auto& member) const {
        if (!json.contains(member_key)) throw Damage(fmt::format("'{}' is missing", member_key));
        Reader{json[member_key], member_key}.read(member);
        return *this;
    }

    /// For a key that files of the same version may lack. The member then keeps its default.
    const Reader& optional(const char* member_key, auto& member) const {
        return json.contains(member_key) ? (*this)(member_key, member) : *this;
    }

    const Reader& optional(const char* member_key, auto& member, auto otherwise) const {
        member = otherwise;
        return optional(member_key, member);
    }

    void read(bool& value) const {
        require(json.is_boolean(), "true or false");
        value = json.get<bool>();
    }

    void read(std::string& value) const {
        require(json.is_string(), "text");
        value = json.get<std::string>();
    }

    void read(std::uint64_t& value) const {
        std::string digits;
        read(digits);
        const char* const end = digits.data() + digits.size();
        require(digits.size() == 16 && std::from_chars(digits.data(), end, value, 16).ptr == end,
                "16 hexadecimal digits each");
    }

    void read(Extent& value) const {
        std::vector<std::uint32_t> sizes;
        read(sizes);
        require(sizes.size() == value.size(), "three sizes");
        std::ranges::copy(sizes, value.begin());
    }

    template <typename T>
    void read(T& value) const {
        if constexpr (std::is_integral_v<T>) {
            require(json.is_number_unsigned() && json.get<std::uint64_t>() <= std::numeric_limits<T>::max(),
                    "a whole number in range");
            value = json.get<T>();
        } else if constexpr (std::is_enum_v<T>) {
            std::string name;
            read(name);
            const Names known = names(value);
            require(std::ranges::count(known, name) != 0, "a known name");
            value = static_cast<T>(std::ranges::find(known, name) - known.begin());
        } else if constexpr (Optional<T>) {
            if (!json.is_null()) read(*(value = typename T::value_type{}));
        } else if constexpr (List<T>) {
            require(json.is_array(), "a list");
            for (const Json& element : json) Reader{element, key}.read(value.emplace_back());
        } else {
            require(json.is_object(), "an object");
            members(value, *this);
        }
    }
};

}  // namespace

bool is_program_file(std::string_view bytes) {
    const std::size_t start = bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf");
    return start != std::string_view::npos && bytes[start] == '{' && bytes.find(format_name) != std::string_view::npos;
}

Program parse_program_file(std::string_view bytes, const std::string& file) {
    if (!is_program_file(bytes)) throw InputError({file}, "this is not a compiled program");
    check_outline(bytes, Syntax::json, file);
    try {
        const Json json = Json::parse(bytes, nullptr, false);
        if (json.is_discarded()) throw Damage("it is cut short, or not valid JSON");
        const Reader reader{json};
        std::string format;
        std::uint32_t version = 0;
        reader("format", format)("version", version);
        if (format != format_name) throw Damage("its format is not known");
        if (const auto fault = version_fault("program", version, format_version)) throw InputError({file}, *fault);
        Program program;
        reader.read(program);
        check_program(program);
        return program;
    } catch (const Damage& damage) {
        throw InputError({file}, fmt::format("the program is damaged: {}", damage.what()));
    }
}

std::string to_program_file(const Program& program) {
    for (const Kernel& kernel : program.kernels) {
        if (std::ranges::any_of(kernel.variants, [](const Variant& variant) { return variant.vc4c.has_value(); })) {
            throw InputError("a VC4C module cannot be saved as a program; it runs as it is");
        }
    }
    std::string text = "{";
    members(program, MemberWriter{text}("format", std::string(format_name))("version", format_version));
    return text + "}\n";
}

}  // namespace qpulab::isa
