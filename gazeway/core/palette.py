"""The one palette of the viewer and the reports, built on Okabe and Ito's colour-blind-safe set."""

BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
ORANGE = "#E69F00"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
INK = "#1B1F24"
GREY = "#8A929B"
MIST = "#DDE1E6"
PAPER = "#FFFFFF"

SERIES = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INK, GREY)

# Blues for the road ahead, greens for mirrors, warm colours for everything that is not traffic.
AREA_COLOURS: dict[str | None, str] = {
    "front": BLUE,
    "front_left": SKY,
    "front_right": "#9AD2F2",
    "rear_mirror": GREEN,
    "left_mirror": "#00664A",
    "right_mirror": "#66C5AB",
    "left_window": PURPLE,
    "right_window": "#E3B4CE",
    "instruments": YELLOW,
    "task": VERMILION,
    "other": ORANGE,
    "eyes_closed": INK,
    None: MIST,
}
