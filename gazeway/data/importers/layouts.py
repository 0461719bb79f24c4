"""The layouts of particular tools: which columns tell each, and what they mean. `LAYOUTS` is the one list of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gazeway.data.areas import GAZE_AREAS
from gazeway.data.importers import rearranging
from gazeway.data.importers.mapping import ImportMapping
from gazeway.data.importers.names import CHANNELS, NOT_AREAS, OUR_COLUMNS, plain
from gazeway.data.importers.raw_tables import RawTable
from gazeway.data.importers.units import UNITS, factor, our_unit

AS_WRITTEN = "as written"  # the heading gives the unit


class Column(NamedTuple):
    """One of our columns in a layout. Where it is listed several times, the first that a file has counts."""

    ours: str
    theirs: str  # headings, separated by `|`; letter case, punctuation and a unit in brackets do not count
    unit: str | None = None  # a minus reverses the sign


@dataclass(frozen=True)
class Layout:
    """How a tool saves its recordings. Columns that it does not list are matched by their names, as in any table.

    Parameters
    ----------
    name
        As the summary and the docs give it.
    marks
        Headings that all its files have, each with alternatives separated by `|`; or a function that tells.
    columns
        What its columns are.
    areas
        What its own words in a column of areas stand for.
    gaze_vector
        The headings of the components that point ahead, left and up. A minus reverses one.
    head_mounted
        Whether gaze is relative to the head.
    device_clock
        Whether times count from some moment before the trial.
    frame_rate
        In Hz, where times are frames at a fixed rate.
    headings
        For a file without a header: the headings that its first row implies, or None if it is another's.
    rearrange
        Changes the cells where the rest cannot say it, before they are read.
    note
        What the summary says of each such file.
    """

    name: str
    marks: tuple[str, ...] | Callable[[RawTable], bool]
    columns: tuple[Column, ...] = ()
    areas: Mapping[str, str] = field(default_factory=dict)
    gaze_vector: tuple[str, str, str] | None = None
    head_mounted: bool = False
    device_clock: bool = False
    frame_rate: float | None = None
    headings: Callable[[Sequence[str]], list[str] | None] | None = None
    rearrange: Callable[[RawTable, ImportMapping], None] | None = None
    note: str | None = None

    def __post_init__(self) -> None:
        for ours, theirs, unit in self.columns:
            if ours not in OUR_COLUMNS:
                raise ValueError(f"{self.name}: {ours!r} is not one of our columns.")
            if ours in UNITS and unit != AS_WRITTEN and factor(ours, unit or "") is None:
                raise ValueError(f"{self.name}: {theirs!r} needs a unit of {ours}, and has {unit!r}.")
        if strange := set(self.areas.values()) - {*GAZE_AREAS, *NOT_AREAS}:
            raise ValueError(f"{self.name}: {strange.pop()!r} is not one of our areas.")

    def fits(self, table: RawTable) -> bool:
        if callable(self.marks):
            return self.marks(table)
        return all(table.heading(*mark.split("|")) for mark in self.marks)


LAYOUTS = (
    Layout(
        "Gazeway export",
        ("driver", "trial", "time", "lane_offset", "hands_on", "takeover_request"),
        tuple(Column(name, name, our_unit(name)) for name in ("time", *CHANNELS) if name in UNITS),
        areas={"": "unknown"},
    ),
    Layout(
        "VTTI glances",
        ("vtti_frames",),
        device_clock=True,
        frame_rate=10,
        headings=rearranging.vtti_headings,
        rearrange=rearranging.vtti,
    ),
    # Angles are in radians, and the clock is a Windows FILETIME. The signs depend on the laboratory's world model.
    Layout(
        "Smart Eye",
        (
            "RealTimeClock|FilteredGazeObjName|ClosestWorldIntersection.objectName|GazeDirectionQ|GazeHeading|FilteredGazeHeading",
        ),
        (
            Column("time", "RealTimeClock", "100ns"),
            Column("time", "DatTime", "s"),
            Column("area", "FilteredClosestWorldIntersection.objectName|ClosestWorldIntersection.objectName"),
            Column("area", "FilteredGazeObjName"),
            Column("gaze_yaw", "GazeHeading|FilteredGazeHeading", "rad"),
            Column("gaze_pitch", "GazePitch|FilteredGazePitch", "rad"),
            Column("head_yaw", "HeadHeading", "rad"),
            Column("head_pitch", "HeadPitch", "rad"),
            Column("gaze_confidence", "GazeDirectionQ|FilteredGazeDirectionQ", "fraction"),
        ),
        areas={"None": "other", "0": "other"},
        rearrange=rearranging.smart_eye,
    ),
    # The head unit's x points left, its y up and its z ahead.
    Layout(
        "Tobii Pro Lab",
        ("Recording timestamp", "Sensor|Eye movement type|AOI hit|Gaze point 3D X|Participant name|Recording name"),
        (Column("time", "Recording timestamp", AS_WRITTEN), Column("eye_movement", "Eye movement type")),
        gaze_vector=("Gaze point 3D Z", "Gaze point 3D X", "Gaze point 3D Y"),
        head_mounted=True,
        device_clock=True,
        rearrange=rearranging.tobii,
    ),
    Layout(
        "Pupil Core",
        ("gaze_point_3d_x", "confidence"),
        head_mounted=True,
        device_clock=True,
        rearrange=rearranging.pupil_core,
    ),
    Layout(
        "Pupil Core",  # annotations.csv
        ("index", "timestamp", "label", "duration"),
        (Column("time", "timestamp", "s"), Column("event", "label")),
        device_clock=True,
    ),
    # Pupil Labs' own conversion has azimuth positive to the right, and elevation positive upwards.
    Layout(
        "Pupil Neon",
        ("timestamp [ns]|section id", "azimuth|recording id"),
        (
            Column("time", "timestamp", "ns"),
            Column("trial", "recording id"),
            Column("gaze_yaw", "azimuth", "-deg"),
            Column("gaze_pitch", "elevation", "deg"),
            Column("gaze_valid", "worn"),
            Column("blink", "blink id"),
            Column("event", "name"),
        ),
        head_mounted=True,
        device_clock=True,
        rearrange=rearranging.neon,
    ),
    Layout(
        "D-Lab",
        ("rec_time", "UTC"),
        (Column("time", "rec_time", "ms"),),
        head_mounted=True,
        rearrange=rearranging.d_lab,
    ),
    # The camera's x is the driver's left and its y is down. Gaze is atan2(x, -z) and atan2(y, -z), and the face's
    # direction is Rx Ry Rz (0, 0, -1).
    Layout(
        "OpenFace",
        ("success", "confidence", "gaze_angle_x|pose_Rx"),
        (
            Column("time", "timestamp", "s"),
            Column("gaze_yaw", "gaze_angle_x", "rad"),
            Column("gaze_pitch", "gaze_angle_y", "-rad"),
            Column("head_yaw", "pose_Ry", "-rad"),
            Column("head_pitch", "pose_Rx", "-rad"),
            Column("gaze_confidence", "confidence", "fraction"),
            Column("gaze_valid", "success"),
            Column("blink", "AU45_c"),
        ),
        rearrange=rearranging.open_face,
        note="Angles are 0 along the camera's axis. Unless that is straight ahead, give --ahead YAW,PITCH.",
    ),
    # Points are fractions of the screen, from its top left.
    Layout(
        "Gazepoint",
        ("TIME", "FPOGX|BPOGX", "FPOGV|BPOGV"),
        (
            Column("time", "TIME", "s"),
            Column("trial", "MEDIA_NAME|MEDIA_ID"),
            Column("gaze_x", "BPOGX|FPOGX", "fraction"),
            Column("gaze_y", "BPOGY|FPOGY", "fraction"),
            Column("gaze_valid", "BPOGV|FPOGV"),
            Column("blink", "BKID"),
        ),
        areas={"": "other"},
        rearrange=rearranging.gazepoint,
    ),
    Layout(
        "BeGaze events",
        ("Event Start Trial Time", "Event End Trial Time|Event Duration"),
        (
            Column("start", "Event Start Trial Time", "ms"),
            Column("end", "Event End Trial Time", "ms"),
            Column("duration", "Event Duration", "ms"),
            Column("trial", "Trial|Stimulus"),
            Column("area", "AOI Name"),
            Column("eye_movement", "Category"),
            Column("gaze_x", "Fixation Position X|Visual Intake Position X", "px"),
            Column("gaze_y", "Fixation Position Y|Visual Intake Position Y", "px"),
        ),
        areas={"White Space": "other", "-": "other"},
        rearrange=rearranging.begaze,
    ),
    Layout(
        "BORIS",
        ("Behavior", "Subject", "Status|Behavior type"),
        (Column("area", "Behavior"), Column("start", "Start", "s"), Column("end", "Stop", "s")),
        rearrange=rearranging.boris,
    ),
    Layout("START and STOP rows", rearranging.has_starts_and_stops, rearrange=rearranging.starts_and_stops),
    Layout(
        "ELAN",
        rearranging.has_elan_times,
        tuple(
            Column(ours, f"{theirs} - {form}", unit)
            for ours, theirs in (("start", "Begin Time"), ("end", "End Time"), ("duration", "Duration"))
            for form, unit in rearranging.ELAN_FORMS.items()
        ),
        headings=rearranging.elan_headings,
        rearrange=rearranging.elan,
    ),
    Layout(
        "wide sequences",
        rearranging.has_steps,
        areas={"*": "unknown"},
        rearrange=rearranging.sequences,
    ),
)
PLAIN_TABLE = Layout("table", ())

LAYOUT_HEADINGS = {
    plain(heading)
    for layout in LAYOUTS
    for names in (*(() if callable(layout.marks) else layout.marks), *(column.theirs for column in layout.columns))
    for heading in names.split("|")
}


def recognise(table: RawTable) -> Layout:
    return next((layout for layout in LAYOUTS if layout.fits(table)), PLAIN_TABLE)


def implied_headings(first_row: Sequence[str]) -> list[str] | None:
    return next(filter(None, (layout.headings(first_row) for layout in LAYOUTS if layout.headings)), None)
