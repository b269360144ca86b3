// The command line's grammar. This is the only file that includes CLI11, which is slow to compile.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <span>
#include <sstream>

#include "cli/commands.h"
#include "cli/completion.h"
#include "compiler/compiler.h"
#include "runtime/report/json.h"
#include "support/error.h"
#include "support/failure.h"
#include "support/spelling.h"

namespace qpulab::cli {
namespace {

using Command = int (*)(const Request&);
using Names = std::vector<std::string>;

CLI::Validator one_of(const Names& names) {
    return {[names](const std::string& given) {
                return std::ranges::find(names, given) != names.end() ? "" : unknown_name("choice", given, names);
            },
            ""};
}

/// `--remarks` needs no value, so a pass's name after it would be taken for a file's.
void check_remarks(std::span<char* const> words) {
    const auto flag = std::ranges::find(words, std::string_view("--remarks"));
    if (flag == words.end() || flag + 1 == words.end()) return;
    const std::string next = flag[1];
    std::error_code ignored;
    if (next.starts_with('-') || next.find_first_of("./") != std::string::npos ||
        std::filesystem::exists(next, ignored))
        return;
    throw InputError("there is no file '" + next + "'; to name a pass, write --remarks=" + next);
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", "qpulab " QPULAB_VERSION);
        app_.require_subcommand(0, 1);
        app_.footer(
            "Each command has its own --help, and the debugger is qpulab-gui. For example, to begin:\n"
            "  qpulab init saxpy.cl\n  qpulab run saxpy.toml");
        add_init();
        add_run();
        add_bench();
        add_exec();
        add("icd", "Print the path of the OpenCL device's library", locate_icd,
            "qpulab icd | sudo tee /etc/OpenCL/vendors/qpulab.icd\n  OCL_ICD_VENDORS=$(qpulab icd) clinfo");
        add_compile();
        add_assemble();
        add_disassemble();
        add_passes();
        add_optimise();
        add_bisect();
    }

    int execute(int argc, char** argv) {
        if (argc > 1 && argv[1] == std::string_view("--complete")) {
            for (const std::string& word : completions(grammar(), {argv + 2, argv + argc})) print(word + '\n');
            return success;
        }
        if (argc > 1 && argv[1][0] != '-') check_command_name(argv[1]);
        // The words after "--" are the host program's, and CLI11 would read brackets and commas in them.
        char** const end = argv + argc;
        char** const dashes =
            argc > 1 && argv[1] == std::string_view("exec") ? std::find(argv, end, std::string_view("--")) : end;
        check_remarks({argv, dashes});
        try {
            app_.parse(static_cast<int>(dashes - argv), argv);
        } catch (const CLI::Success& help_or_version) {
            std::ostringstream text;
            const int status = app_.exit(help_or_version, text);
            print(text.str());
            return status;
        } catch (const CLI::ParseError& error) {
            throw InputError(explain(error));
        }
        if (dashes != end) request_.program.insert(request_.program.end(), dashes + 1, end);
        if (app_.get_subcommands().empty()) {
            print_message(app_.help());
            return unusable_input;
        }
        return commands_.at(app_.get_subcommands().front()->get_name())(request_);
    }

private:
    CLI::App& add(const std::string& name, const std::string& summary, Command command, const std::string& example) {
        commands_[name] = command;
        return *app_.add_subcommand(name, summary)->footer("Example:\n  " + example);
    }

    void add_init() {
        CLI::App& command = add("init", "Write a launch file that runs, from a kernel's signature", init,
                                "qpulab init kernels/bench/sobel.cl --kernel sobel -o edges.toml");
        add_file(command, "KERNEL", "OpenCL C, or a program of any other kind");
        add_text(command, "--kernel", request_.kernel, "NAME", "Launch this kernel, and not the first");
        add_text(command, "-o,--output", request_.output, "OUT",
                 "Write here, or with - to standard output (default: KERNEL's name, with .toml)");
        command.add_flag("--force", request_.force, "Replace a launch file that exists");
        add_preprocessing(command);
    }

    void add_run() {
        CLI::App& command = add("run", "Compile and simulate a launch file, and say where its cycles went", run,
                                "qpulab run saxpy.toml --board pi3 --save results");
        add_file(command, "LAUNCH", "A launch file, or a capture (.qcap)");
        add_number(command, "--launch", request_.launch, 0, INT64_MAX,
                   "Report this launch of a capture, counted from 1");
        CLI::Option* save =
            add_text(command, "--save", request_.save_folder, "DIR", "Write each buffer afterwards to DIR/<name>.npy");
        add_text(command, "--save-as", request_.save_as, "npy|png|pgm", "Save arrays (the default), or pictures")
            ->check(one_of({"npy", "png", "pgm"}))
            ->needs(save);
        add_text(command, "--source", request_.source, "FILE", "Use this program in place of the launch file's");
        command.add_flag("--check", request_.simulation.check,
                         "Look for uninitialised values, races and barriers that only some work-items reach");
        add_number(command, "--jitter", request_.simulation.jitter, 0, UINT32_MAX,
                   "Vary latencies and arbitration, to shake out faults of order")
            ->type_name("SEED");
        command.add_flag("--profile", request_.profile,
                         "Give every cycle to a source line and a cause, and name the limit");
        command.add_flag("--listing", request_.listing, "Profile, and show every instruction that ran");
        add_text(command, "--trace", request_.trace, "FILE", "Write a timeline of QPUs and units that Perfetto opens");
        add_json(command);
        add_compilation(command);
        add_simulation(command);
    }

    void add_bench() {
        CLI::App& command =
            add("bench", "Measure many launches, each pass's worth, or the best of some settings", benchmark,
                "qpulab bench kernels/bench --ablate --html passes.html\n"
                "  qpulab bench saxpy.toml --sweep qpus=1..12 --sweep board=pi1,pi3");
        BenchFlags& flags = request_.bench;
        command.add_option("LAUNCH_OR_FOLDER", flags.inputs, "Launch files, captures, or folders to search for them")
            ->required()
            ->type_name("");
        const std::array measuring{
            command.add_flag("--ablate", flags.ablate, "Run again with each optional pass off"),
            command.add_flag("--floor", flags.floor, "Add each launch's limit, and its distance from its floor"),
            add_repeated(command, "--sweep", flags.sweeps, "KEY=VALUES",
                         "Try each value of a macro, of local, or of an option, as in TILE=4,8,16 or qpus=1..12"),
            add_text(command, "--shard", flags.shard, "I/N", "Run only the Ith of N shares, counted from 1")};
        command.add_flag("--merge", flags.merge, "Run nothing, but join these files of --json output");
        add_number(command, "-j,--jobs", flags.jobs, 1, 1024,
                   "Run this many at once (default: one for each processor)");
        CLI::Option* baseline = add_text(command, "--baseline", flags.baseline, "OLD.json",
                                         "Compare with a saved run, and fail on a regression");
        add_text(command, "--threshold", flags.threshold, "PERCENT", "Allow this much growth in cycles (default 1)")
            ->needs(baseline);
        add_text(command, "--save-baseline", flags.new_baseline, "FILE",
                 "Write names and cycles alone, for --baseline");
        add_text(command, "--csv", flags.csv, "FILE", "Write a row for each run");
        add_text(command, "--html", flags.html, "FILE", "Write a page with charts");
        add_json(command);
        add_compilation(command);
        add_simulation(command);
        // By hand, since CLI11's own exclusions would fill the help.
        command.callback([&command, &flags, measuring] {
            for (const CLI::Option* option : command.get_options()) {
                const bool measures = option->get_group() != "Options" || std::ranges::count(measuring, option) != 0;
                if (flags.merge && measures && option->count() != 0) {
                    throw InputError("--merge runs nothing, and so excludes " + option->get_name());
                }
            }
        });
    }

    void add_exec() {
        CLI::App& command = add("exec", "Run a Raspberry Pi host program against the simulator", exec,
                                "qpulab exec --board pi1 --capture captures -- ./hello_fft.bin 12");
        command.add_option("PROGRAM", request_.program, "The program, built for this machine, and its arguments")
            ->type_name("");
        add_text(command, "--capture", request_.capture_folder, "DIR", "Save the launches to DIR/<program>.qcap");
        command.add_flag("--report", request_.report, "Afterwards, say where the cycles of all launches went");
        command.add_flag("--json", request_.json, "Print that as JSON, and the program's output on standard error");
        add_simulation(command);
    }

    void add_compile() {
        CLI::App& command = add("compile", "Compile OpenCL C, LLVM IR or machine IR", compile,
                                "qpulab compile saxpy.cl -O3 -o saxpy.qprog");
        add_file(command, "FILE", "A source, or a launch file that names one");
        add_output(command);
        add_text(command, "--emit", request_.emit, "program|asm|hex|bin|llvm|mir|ranges",
                 "By default, what the name of OUT suggests, or program; asm without -o")
            ->check(one_of({"program", "asm", "hex", "bin", "llvm", "mir", "ranges"}));
        add_text(command, "--kernel", request_.kernel, "NAME", "Compile this kernel alone");
        add_json(command);
        add_compilation(command);
    }

    void add_assemble() {
        CLI::App& command =
            add("asm", "Assemble vc4asm's language", assemble, "qpulab asm kernels/assembly/vpm.qasm -o vpm.hex");
        add_file(command, "FILE", "An assembly source");
        add_output(command);
        add_text(command, "--emit", request_.emit, "hex|bin|program",
                 "By default, what the name of OUT suggests, or hex")
            ->check(one_of({"hex", "bin", "program"}));
        add_json(command);
        add_preprocessing(command);
    }

    void add_disassemble() {
        CLI::App& command = add("disasm", "Print machine code as assembly", disassemble, "qpulab disasm vpm.hex");
        add_file(command, "FILE", "A .hex or .bin file, or a compiled program");
        add_output(command);
        add_text(command, "--kernel", request_.kernel, "NAME", "Print this kernel alone");
    }

    void add_passes() {
        CLI::App& command = add("passes", "List the compiler's passes, in order", list_passes, "qpulab passes");
        add_plugins(command);
        add_json(command);
    }

    void add_optimise() {
        CLI::App& command = add("opt", "Run passes on machine IR, text to text", optimise,
                                "qpulab opt saxpy.mir --passes merge-constants,spill,allocate");
        add_file(command, "FILE", "Machine IR, as from compile --stop-after");
        add_output(command);
        add_repeated(command, "--passes", request_.passes, "PASS,...",
                     "The passes, in order; with none, it only verifies")
            ->delimiter(',');
        add_pass_inspection(command);
    }

    void add_bisect() {
        CLI::App& command = add("bisect", "Name the first pass that changes a launch's result", bisect,
                                "qpulab bisect saxpy.toml --plugin my_pass.so");
        add_file(command, "LAUNCH", "A launch file");
        add_json(command);
        add_compilation(command);
        // It makes many builds, and shows none.
        for (const char* name : {"--print-after", "--remarks"}) command.remove_option(command.get_option(name));
        add_simulation(command);
    }

    static CLI::Option* add_text(CLI::App& command, const std::string& name, std::optional<std::string>& text,
                                 const std::string& placeholder, const std::string& help) {
        return command
            .add_option_function<std::string>(
                name, [&text](const std::string& given) { text = given; }, help)
            ->type_name(placeholder)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }

    template <typename Integer>
    static CLI::Option* add_number(CLI::App& command, const std::string& name, std::optional<Integer>& number,
                                   std::int64_t least, std::int64_t greatest, const std::string& help) {
        return command.add_option_function<std::int64_t>(
                          name, [&number](std::int64_t given) { number = given; }, help)
            ->type_name("N")
            ->check(CLI::Range(least, greatest).description(""))
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }

    static CLI::Option* add_repeated(CLI::App& command, const std::string& name, Names& values,
                                     const std::string& placeholder, const std::string& help) {
        return command.add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
    }

    /// `names` are in the order of the enumeration.
    template <typename Enum>
    static CLI::Option* add_choice(CLI::App& command, const std::string& name, Enum& choice, const Names& names,
                                   const std::string& help) {
        const auto choose = [&choice, names](const std::string& given) {
            choice = static_cast<Enum>(std::ranges::find(names, given) - names.begin());
        };
        return command.add_option_function<std::string>(name, choose, help)
            ->type_name(CLI::detail::join(names, "|"))
            ->check(one_of(names));
    }

    void add_file(CLI::App& command, const std::string& name, const std::string& help) {
        command.add_option(name, request_.file, help)->required()->type_name("");
    }

    void add_output(CLI::App& command) {
        add_text(command, "-o,--output", request_.output, "OUT", "Write here instead of to standard output");
    }

    void add_json(CLI::App& command) {
        command.add_flag("--json", request_.json, "Print one JSON document on standard output");
    }

    void add_preprocessing(CLI::App& command) {
        CompileFlags& flags = request_.compilation;
        add_repeated(command, "-D", flags.definitions, "NAME[=VALUE]", "Define a macro")->group("Compiling");
        add_repeated(command, "-I", flags.include_folders, "DIR", "Look here for included files")->group("Compiling");
    }

    void add_compilation(CLI::App& command) {
        compiler::Options& options = request_.compilation.rest;
        add_preprocessing(command);
        for (CLI::Option* option : {
                 add_number(command, "-O", request_.compilation.level, 0, 3, "Optimisation level, 0 to 3 (default 2)"),
                 add_repeated(command, "--disable", options.disabled_passes, "PASS", "Leave out an optional pass")
                     ->delimiter(','),
                 add_repeated(command, "--enable", options.enabled_passes, "PASS",
                              "Run a pass that the level leaves out")
                     ->delimiter(','),
                 add_choice(command, "--lanes", options.lanes, runtime::lane_use_names, "What the 16 lanes hold"),
                 add_choice(command, "--loads", options.loads, runtime::load_path_names, "How memory is read"),
             }) {
            option->group("Compiling");
        }
        add_pass_inspection(command);
    }

    CLI::Option* add_plugins(CLI::App& command) {
        return add_repeated(command, "--plugin", request_.compilation.rest.plugins, "FILE",
                            "Add the passes of a shared library");
    }

    void add_pass_inspection(CLI::App& command) {
        compiler::Options& options = request_.compilation.rest;
        for (CLI::Option* option : {
                 add_plugins(command),
                 add_repeated(command, "--print-after", options.print_after, "PASS",
                              "Print the IR after this pass, or after 'all'")
                     ->delimiter(','),
                 add_text(command, "--stop-after", options.stop_after, "PASS",
                          "Run no optional pass after this one; give the IR as it leaves it"),
                 command
                     .add_flag("--remarks{all}", options.remarks,
                               "Say what passes did, and why not; --remarks=PASS for one alone")
                     ->delimiter(','),
                 command.add_flag("--verify-each", options.verify_each, "Check the compiler's work after every pass"),
             }) {
            option->group("Looking at passes");
        }
    }

    void add_simulation(CLI::App& command) {
        SimulationFlags& flags = request_.simulation;
        for (CLI::Option* option : {
                 add_text(command, "--board", flags.board, "BOARD",
                          "pi1, pi2 (default), pi3, pi3plus, zero or a profile's file; settings may follow, as in "
                          "pi3,v3d_mhz=400"),
                 add_number(command, "--qpus", flags.qpus, 1, isa::qpu_count, "Use this many QPUs, 1 to 12"),
                 command.add_flag("--untimed", flags.untimed, "Give no unit any latency"),
                 add_number(command, "--max-cycles", flags.max_cycles, 1, INT64_MAX, "Fail a launch that runs longer"),
             }) {
            option->group("Simulating");
        }
    }

    /// A value's placeholder in the help says what it may be.
    static Names values_of(const CLI::Option& option) {
        const std::string placeholder = option.get_type_name();
        Names values;
        if (placeholder.find('|') != std::string::npos) {
            values = CLI::detail::split(placeholder, '|');
        } else if (placeholder == "BOARD") {
            for (const emulator::Board& board : emulator::built_in_boards()) values.push_back(board.name);
        } else if (placeholder.starts_with("PASS") || option.check_lname("remarks")) {
            const bool switches = option.check_lname("disable") || option.check_lname("enable");
            for (const compiler::PassDescription& pass : compiler::describe_passes()) {
                if (pass.optional || !switches) values.emplace_back(pass.name);
            }
        }
        return values;
    }

    [[nodiscard]] Grammar grammar() const {
        Grammar grammar;
        const auto describe = [&](const std::string& name, const CLI::App& command) {
            for (const CLI::Option* option : command.get_options()) {
                const OptionGrammar described{option->get_items_expected_min() > 0, values_of(*option)};
                for (const std::string& letter : option->get_snames()) grammar[name]["-" + letter] = described;
                for (const std::string& word : option->get_lnames()) grammar[name]["--" + word] = described;
            }
        };
        describe("", app_);
        for (const auto& [name, command] : commands_) describe(name, *app_.get_subcommand(name));
        return grammar;
    }

    void check_command_name(const std::string& given) const {
        Names names;
        for (const auto& [name, command] : commands_) names.push_back(name);
        if (given == "help") throw InputError("for help, write 'qpulab --help' or 'qpulab COMMAND --help'");
        if (given == "debug" || given == "gui") throw InputError("the debugger is a program of its own: qpulab-gui");
        if (given.ends_with(".toml")) throw InputError("a command must come first: qpulab run " + given);
        if (!commands_.contains(given)) throw InputError(unknown_name("command", given, names));
    }

    [[nodiscard]] std::string explain(const CLI::ParseError& error) const {
        const CLI::App& command = app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
        Names options;
        for (const CLI::Option* option : command.get_options()) {
            for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
        }
        for (const std::string& extra : command.remaining()) {
            if (extra.starts_with('-') && extra != "--" && extra != "-")
                return unknown_name("option", extra.substr(0, extra.find('=')), options);
        }
        if (&command != &app_ && !app_.remaining().empty())
            return "options go after the command: qpulab " + command.get_name() + ' ' + app_.remaining().front();
        if (command.get_name() == "run" && !command.remaining().empty())
            return "'run' takes one launch; for several, use 'qpulab bench'";
        const std::string message = error.what();
        if (message.ends_with(" missing")) return message.substr(0, message.find(':')) + " needs a value; see --help";
        return message.ends_with('?') ? message : message + "; see --help";
    }

    CLI::App app_{"Simulator and OpenCL C compiler for the Raspberry Pi's VideoCore IV GPU", "qpulab"};
    Request request_;
    std::map<std::string, Command> commands_;
};

/// Looks for itself, since a command line that cannot be parsed must still give its document.
bool wants_json(std::span<char* const> words) {
    const auto end = std::ranges::find(words, std::string_view("--"));
    return std::find(words.begin(), end, std::string_view("--json")) != end;
}

int fail(std::span<char* const> words, Failure failure) {
    if (failure.message.ends_with('\n')) failure.message.pop_back();
    print_message(failure.message + '\n');
    if (wants_json(words)) std::fputs(runtime::failure_json(failure.kind(), failure.message).c_str(), stdout);
    return failure.is_internal ? internal_error : unusable_input;
}

}  // namespace
}  // namespace qpulab::cli

int main(int argc, char** argv) {
    using namespace qpulab::cli;
    const std::span words(argv, argc);
    std::signal(SIGXFSZ, [](int) {});  // a limit on the size of files is then an error, as a full disk is
    try {
        return CommandLine().execute(argc, argv);
    } catch (const std::exception& error) {
        return fail(words, qpulab::failure_of(error));
    }
}
