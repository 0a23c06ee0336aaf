#pragma once

#include "gui/plots/Plot.h"
#include "tune/Rows.h"

class QLabel;

namespace fuelscope::gui {

/// Time and fuel against the first axis, and against each other. Each combination of the other axes is a curve.
class SweepPlots : public QWidget {
    Q_OBJECT

public:
    explicit SweepPlots(const Appearance& appearance);
    void showResults(const std::shared_ptr<const tune::Results>& results, const tune::Ranking& ranking);
    /// Where a row is drawn on a plot's canvas, if it is.
    std::optional<QPoint> pointOf(const Plot& plot, std::size_t row) const;

Q_SIGNALS:
    void picked(std::size_t row);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void draw(Plot& plot, const tune::Ranking& ranking,
              const std::function<std::optional<QPointF>(const tune::Row&, double)>& place, bool joined);

    const Appearance& m_appearance;
    std::array<Plot*, 3> m_plots;
    QLabel* m_legend;
    std::shared_ptr<const tune::Results> m_results;
    std::map<const Plot*, std::map<std::size_t, QPointF>> m_points;
};

} // namespace fuelscope::gui
