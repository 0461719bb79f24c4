"""Redraw the crash maps of docs/openscenario.md, from the command that it shows.

python scripts/draw_crash_maps.py
"""

from pathlib import Path

import gazeway
from gazeway.reports.style import as_png, styled_figure
from gazeway.workflows.sweep.crash_maps import draw_crash_maps, maps_height

ROOT = Path(__file__).parents[1]
GRID = ROOT / "examples" / "openscenario" / "cut_in_grid.xosc"
PICTURE = ROOT / "docs" / "media" / "crash_maps.png"
TRIALS = 40
CASES = {
    "attentive": {"side_task": "none"},
    "texting": {"side_task": "phone"},
    "texting with default": {"side_task": "phone", "monitor": "default"},
    "R157": {"mechanisms": "r157"},
}

if __name__ == "__main__":
    rows = gazeway.sweep(GRID, trials=TRIALS, cases=CASES)
    with styled_figure(height=maps_height(rows)) as figure:
        draw_crash_maps(figure, rows, "Gap_m", "Lateral_speed_mps")
    PICTURE.write_bytes(as_png(figure))
    print(rows.summary.groupby("case", sort=False)["crash_rate"].mean().map("{:.1%}".format).to_string())
