#include "gui/plots/Plot.h"

#include <qwt_plot_canvas.h>
#include <qwt_plot_grid.h>
#include <qwt_scale_draw.h>
#include <qwt_scale_engine.h>
#include <qwt_text.h>

#include <QPen>

namespace fuelscope::gui {
namespace {

class ShortLabels : public QwtScaleDraw {
public:
    explicit ShortLabels(QStringList categories = {}) : m_categories(std::move(categories)) {}

    QwtText label(double value) const override {
        if (!m_categories.isEmpty())
            return {value == std::round(value) ? m_categories.value(qRound(value)).left(12) : QString(),
                    QwtText::PlainText};
        qsizetype steps = 0;
        for (const bool isLarge = std::abs(value) >= 1e4; isLarge && std::abs(value) >= 1000 && steps < 6; ++steps)
            value /= 1000;
        return QString::number(value, 'g', 5) + (steps == 0 ? QString() : QString("kMGTPE"[steps - 1]));
    }

private:
    QStringList m_categories;
};

} // namespace

Plot::Plot(const Appearance& appearance, const QString& name) {
    setAccessibleName(name);
    setContentsMargins(4, 6, 10, 2);
    static_cast<QwtPlotCanvas*>(canvas())->setFrameStyle(QFrame::NoFrame);
    canvas()->setBackgroundRole(QPalette::Base);
    canvas()->unsetCursor();
    auto* grid = new QwtPlotGrid;
    grid->setPen(translucent(Qt::gray, 0.25));
    grid->attach(this);
    for (const int axis : {xBottom, yLeft}) {
        setAxisFont(axis, font());
        setAxisMaxMinor(axis, 0);
        setAxisMaxMajor(axis, 5);
    }
    connect(&appearance, &Appearance::changed, this, &QwtPlot::replot, Qt::QueuedConnection);
}

void Plot::reset(const QString& xTitle, const QString& yTitle) {
    detachItems(QwtPlotItem::Rtti_PlotCurve);
    for (const auto& [axis, words] : {std::pair{xBottom, xTitle}, {yLeft, yTitle}}) {
        QwtText text(words, QwtText::PlainText);
        text.setFont(font());
        setAxisTitle(axis, text);
        setAxisScaleDraw(axis, new ShortLabels);
        setAxisAutoScale(axis);
    }
}

void Plot::setCategories(const QStringList& names) {
    setAxisScaleDraw(xBottom, new ShortLabels(names));
    setAxisScale(xBottom, -0.4, static_cast<double>(names.size()) - 0.6,
                 std::ceil(static_cast<double>(names.size()) / 12));
}

QColor Plot::seriesColour(std::size_t series) {
    constexpr std::array<QRgb, 8> colours{0x3d7fe5, 0xe5833d, 0x9b59d0, 0x16a5b0,
                                          0xd4a417, 0xe5537d, 0x7f8c9a, 0x8a6d3b};
    return colours[series % colours.size()];
}

} // namespace fuelscope::gui
