#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <functional>

namespace qpulab::gui {

/// What a dock holds: a column of widgets, which is brought up to date only while it can be seen.
class Panel : public QWidget {
public:
    Panel();
    void set_shown(bool is_shown);

protected:
    virtual void refresh() = 0;
    void invalidate();

    template <typename Sender, typename... Signals>
    void refresh_on(Sender& sender, Signals... events) {
        (connect(&sender, events, this, [this] { invalidate(); }), ...);
    }

    /// A row of controls. A null among them stands for the space that is left.
    void add_bar(std::initializer_list<QWidget*> widgets);
    void add(QWidget* widget, int stretch = 0) { column_->addWidget(widget, stretch); }
    void changeEvent(QEvent* event) override;

private:
    QVBoxLayout* column_;
    bool is_shown_ = false;
    bool is_stale_ = true;
};

/// Its text is never markup, and never makes it wider.
[[nodiscard]] QLabel* make_note(const QString& text = {});
[[nodiscard]] QPushButton* make_button(const QString& text, const QString& tip, std::function<void()> on_click);
/// `on_chosen` is called only for what the user does.
[[nodiscard]] QComboBox* make_choice(const QString& name, const QStringList& items, std::function<void()> on_chosen);

}  // namespace qpulab::gui
