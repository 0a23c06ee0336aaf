#include "gui/state/Appearance.h"

#include <KSyntaxHighlighting/Definition>
#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleHints>
#include <QStyleOption>

#include <array>

namespace fuelscope::gui {
namespace {

/// Fusion, but numbers do not touch the next column's text, and check boxes and docks' buttons show on a dark window.
class RoomyStyle : public QProxyStyle {
public:
    RoomyStyle() : QProxyStyle("Fusion") {}

    int pixelMetric(PixelMetric metric, const QStyleOption* option, const QWidget* widget) const override {
        return metric == PM_FocusFrameHMargin || metric == PM_HeaderMargin
                   ? 5
                   : QProxyStyle::pixelMetric(metric, option, widget);
    }

    QIcon standardIcon(StandardPixmap which, const QStyleOption* option, const QWidget* widget) const override {
        QIcon icon = QProxyStyle::standardIcon(which, option, widget);
        if (which != SP_TitleBarCloseButton && which != SP_TitleBarNormalButton)
            return icon;
        QPixmap glyph = icon.pixmap(32);
        QPainter painter(&glyph);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(glyph.rect(), QColor(0x7d858e));
        painter.end();
        return glyph;
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox)
            return;
        painter->save();
        painter->setPen(option->palette.placeholderText().color());
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

} // namespace

Appearance::Appearance()
    : m_dark(QSettings().value("dark", QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark).toBool()),
      m_zoom(QSettings().value("zoom", 0).toInt()) {
    m_repository.addCustomSearchPath(":/fuelscope");
    QApplication::setStyle(new RoomyStyle);
    apply();
}

void Appearance::setDark(bool dark) {
    QSettings().setValue("dark", m_dark = dark);
    apply();
}

void Appearance::zoom(int steps) {
    QSettings().setValue("zoom", m_zoom = steps == 0 ? 0 : std::clamp(m_zoom + steps, -3, 16));
    Q_EMIT changed();
}

QFont Appearance::codeFont() const {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setFamilies({"DejaVu Sans Mono", font.family()});
    font.setPointSize(9 + m_zoom);
    return font;
}

QColor Appearance::colourOf(meter::Purpose purpose) {
    constexpr std::array<QRgb, 8> colours{0x7f8c9a, 0x9b59d0, 0x27ae60, 0xe5533d,
                                          0x16a5b0, 0x3d7fe5, 0xd4a417, 0x7f8c9a};
    return colours[std::to_underlying(purpose)];
}

QColor Appearance::heat(double heat) {
    return translucent(QColor(0xf5821f), 0.7 * std::sqrt(std::clamp(heat, 0.0, 1.0)));
}

void Appearance::apply() {
    const auto pick = [&](QRgb light, QRgb dark) { return QColor(m_dark ? dark : light); };
    const QColor text = pick(0x1f2328, 0xe3e6e8);
    const QColor faint = pick(0x6a737d, 0x9199a1);
    QPalette palette(pick(0xf0f1f3, 0x363b41), pick(0xf0f1f3, 0x2c3035));
    palette.setColor(QPalette::Base, pick(0xffffff, 0x202326));
    palette.setColor(QPalette::AlternateBase, pick(0xf6f7f9, 0x272b2f));
    palette.setColor(QPalette::Mid, pick(0xc9ced4, 0x484e55));
    palette.setColor(QPalette::Highlight, pick(0x2f6fd0, 0x3f7fdc));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::PlaceholderText, faint);
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, faint);
    }
    QApplication::setPalette(palette);
    Q_EMIT changed();
}

QColor translucent(QColor colour, double opacity) {
    colour.setAlphaF(static_cast<float>(opacity));
    return colour;
}

} // namespace fuelscope::gui
