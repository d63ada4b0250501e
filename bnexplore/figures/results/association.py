"""The chart of a cross-tabulation."""

import numpy as np

from bnexplore.analysis.association import Association
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Plot


def association_chart(association: Association) -> Chart:
    across, within, shares = association.across, association.within, association.shares
    sizes, starts = association.counts.sum(axis=1), shares.cumsum(axis=1) - shares
    bars = [
        Bars(
            shares[:, level],
            np.arange(len(sizes)),
            f"{within.label}: {name}",
            style=level,
            hover=[f"{name}: {share:.0%}" for share in shares[:, level]],
            horizontal=True,
            base=starts[:, level],
        )
        for level, name in enumerate(within.levels)
    ]
    groups = Axis(across.label, [f"{name} (n = {size:,.0f})" for name, size in zip(across.levels, sizes, strict=True)])
    return Chart(
        "Cross-tabulation",
        [Plot(bars, Axis("Share of patients", limits=(0, 1), percent=True), groups)],
        lambda: association.table.reset_index(allow_duplicates=True),
        caption="Patients with both values recorded. The counts are not adjusted for any other variable.",
        height=120 + 34 * len(sizes),
    )
