#include "gui/widgets/panel.h"

#include <QEvent>
#include <utility>

namespace qpulab::gui {

Panel::Panel() : column_(new QVBoxLayout(this)) {
    column_->setContentsMargins({});
    column_->setSpacing(0);
}

void Panel::set_shown(bool is_shown) {
    is_shown_ = is_shown;
    if (is_shown_ && std::exchange(is_stale_, false)) refresh();
}

void Panel::invalidate() {
    is_stale_ = true;
    set_shown(is_shown_);
}

void Panel::add_bar(std::initializer_list<QWidget*> widgets) {
    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(4, 3, 4, 3);
    bar->setSpacing(6);
    for (QWidget* widget : widgets) {
        if (widget == nullptr) {
            bar->addStretch(1);
        } else {
            bar->addWidget(widget, widget->sizePolicy().horizontalPolicy() == QSizePolicy::Ignored ? 1 : 0);
        }
    }
    column_->addLayout(bar);
}

void Panel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) invalidate();
    QWidget::changeEvent(event);
}

QLabel* make_note(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

QPushButton* make_button(const QString& text, const QString& tip, std::function<void()> on_click) {
    auto* button = new QPushButton(text);
    button->setObjectName(text);
    button->setToolTip(tip);
    button->setAutoDefault(false);
    QObject::connect(button, &QPushButton::clicked, button, std::move(on_click));
    return button;
}

QComboBox* make_choice(const QString& name, const QStringList& items, std::function<void()> on_chosen) {
    auto* choice = new QComboBox;
    choice->setObjectName(name);
    choice->setAccessibleName(name);
    choice->setToolTip(name);
    choice->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choice->addItems(items);
    QObject::connect(choice, &QComboBox::activated, choice, std::move(on_chosen));
    return choice;
}

}  // namespace qpulab::gui
