// How soon the real window answers in a long run, and how fast it scrolls a long listing. Run it with
// QT_QPA_PLATFORM=offscreen where there is no display.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QScrollBar>
#include <QThread>
#include <random>

#include "gui/main_window.h"
#include "gui/widgets/row_view.h"
#include "gui/widgets/theme.h"
#include "tests/oracle/process.h"

namespace qpulab::gui {
namespace {

using debug::Heading;

/// Each pass rewrites all of a 4 MiB buffer, so that snapshots share little.
constexpr std::string_view churning = R"(
kernel void churn(global uint *data, uint passes) {
    uint id = get_global_id(0), x = id;
    for (uint pass = 0; pass < passes; pass++) {
        for (uint at = id; at < 1 << 20; at += 256) {
            for (int round = 0; round < 6; round++) x = (x ^ x >> 7) + rotate(x, 11u);
            data[at] = x;
        }
    }
})";

class OpenWindow {
public:
    OpenWindow(std::string_view source, const std::string& settings) {
        folder_.write("k.cl", source);
        window.show();
        window.open(QString::fromStdString(folder_.write("k.toml", "source = 'k.cl'\n" + settings)));
        wait_until([&] { return window.models().is_idle(); });
    }

    static void wait_until(const std::function<bool()>& is_done) {
        for (QApplication::processEvents(); !is_done(); QApplication::processEvents()) QThread::usleep(200);
        QApplication::processEvents();
    }

    /// From a command until the window has drawn its result.
    double milliseconds_for(const std::function<void()>& command) {
        QElapsedTimer timer;
        timer.start();
        command();
        wait_until([&] { return !window.models().debugger.is_moving(); });
        return static_cast<double>(timer.nsecsElapsed()) / 1e6;
    }

    MainWindow window;

private:
    testing::ScratchFolder folder_;
};

void count_worst(benchmark::State& state, const std::string& name, double value) {
    state.counters[name] = std::max<double>(state.counters[name], value);
}

void long_run(benchmark::State& state) {
    OpenWindow open(churning, "global = [256]\nargs = { data = { count = 1048576 }, passes = 40 }");
    Debugger& debugger = open.window.models().debugger;
    const emulator::Results& whole = open.window.models().project.findings().survey->report.results;
    state.counters["instructions"] = static_cast<double>(whole.instructions_executed());
    const auto step_back = [&] {
        count_worst(state, "step_back_ms",
                    open.milliseconds_for([&] { debugger.step_instruction(Heading::backwards); }));
        count_worst(state, "step_back_ms", open.milliseconds_for([&] { debugger.step_line(Heading::backwards); }));
    };
    for ([[maybe_unused]] const auto once : state) {
        constexpr debug::Cycle pauses = 20;
        for (debug::Cycle pause = 1; pause <= pauses; ++pause) {
            debugger.run(Heading::forwards);
            OpenWindow::wait_until(
                [&] { return !debugger.is_moving() || debugger.progress() >= whole.cycles / pauses * pause; });
            count_worst(state, "pause_ms", open.milliseconds_for([&] { debugger.pause(); }));
            step_back();
        }
        std::mt19937 random(1);
        for (int jump = 0; jump < 20; ++jump) {
            count_worst(state, "jump_ms", open.milliseconds_for([&] { debugger.seek(random() % whole.cycles); }));
            step_back();
        }
    }
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["process_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

/// The time is that of a frame: three rows further on, and drawn.
void scroll(benchmark::State& state, const char* name, Dock dock) {
    std::string source = "kernel void k(global uint *data) {\nuint x = get_global_id(0), y = data[x];\n";
    for (int line = 0; line < state.range(0); ++line)
        source += fmt::format("x = (x ^ y >> 3) + {}; y += rotate(x, 7u);\n", line);
    OpenWindow open(source + "data[get_global_id(0)] = x ^ y;\n}", "global = [16]\nargs.data = { count = 16 }");
    open.window.workspaces().present(dock);
    OpenWindow::wait_until([] { return true; });
    auto& view = dynamic_cast<RowView&>(*open.window.findChild<QWidget*>(name));
    QScrollBar& bar = *view.verticalScrollBar();
    for ([[maybe_unused]] const auto frame : state) {
        bar.setValue((bar.value() + 3) % bar.maximum());
        view.viewport()->repaint();
    }
    state.counters["rows"] = view.row_count();
}

BENCHMARK(long_run)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(scroll, assembly, "assembly", Dock::assembly)
    ->Arg(20)
    ->Arg(1700)
    ->Iterations(500)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(scroll, lives, "lives", Dock::lives)
    ->Arg(20)
    ->Arg(1700)
    ->Iterations(500)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace qpulab::gui

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    qpulab::gui::apply_theme(qpulab::gui::Theme::light);
    benchmark::RunSpecifiedBenchmarks();
}
