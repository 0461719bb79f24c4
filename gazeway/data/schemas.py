"""The tables of a dataset, and the meaning and unit of each column.

Every table also has the keys `driver` and `trial`. Any other column but the times may be absent from a real recording.
"""

from gazeway.data.objects import OBJECT_KINDS
from gazeway.data.sensors import CHANNELS

KEYS = ("driver", "trial")

_OBJECT = {
    "time": "s since the trial began",
    "object": "the object's identity within the trial",
    "kind": f"{', '.join(OBJECT_KINDS[:-1])} or {OBJECT_KINDS[-1]}",
    "x": "m ahead of the driver's car along the road, centre to centre",
    "y": "m to the left of the driver's car, centre to centre",
    "speed": "m/s along the road",
    "area": "the area that it appears in for the driver",
    "length": "m along the road",
    "width": "m across the road",
}

COLUMNS: dict[str, dict[str, str]] = {
    "trials": {
        "scenario": "the scenario's name; its variables, as drawn for this trial, are further columns",
        "replayed_driver": "the recorded driver whose glances were replayed",
        "start_automation": "manual, cruise, automated or passive, as the trial began",
        "start_side_task": "none, phone, typing or cognitive, as the trial began",
        "duration": "s",
        "collided": "whether the driver's car hit an object or the roadside",
        "impact_speed": "m/s, relative to what was hit",
        "struck_from_behind": "whether the collision was a follower's running into the driver's car",
        "departed_lane": "whether a wheel crossed a lane line, other than in an intended change to another lane",
        "departed_road": "whether the car's centre crossed an outer lane line, onto the shoulder",
        "min_ttc": "s, the least time to collision with any object ahead or behind; missing if over 100 s",
        "hazard_time": "s, when the last hazard began; missing if there was none",
        "glance_response_time": "s from that hazard to the first look at the road",
        "takeover_time": "s from that hazard to the driver's taking control from the automation",
        "release_time": "s from that hazard to the foot leaving its rest or the accelerator",
        "brake_response_time": "s from that hazard to the first press of the brake",
        "peak_deceleration": "m/s²",
        "peak_lateral_acceleration": "m/s²",
        "safe": "no collision, not stranded, lateral acceleration under 3 m/s² and time to collision over 1.5 s",
        "stranded": "whether the trial ended with the car at a crawl, where a monitor had put or kept it",
        "distance_driven": "m",
        "hazard_free_time": "s outside hazards",
        "alerts": "alerts begun in the hazard-free time",
        "needless_alerts": "those of them with a look at the road in the 2 s before and no conflict in the 6 s after",
        "hazard_alerts": "alerts begun during hazards",
        "interventions": "times that a monitor held a lane change back or braked; one that is held counts every 5 s",
        "needless_interventions": "those of them with no cause",
        "task_time": "s spent looking at the side task",
        "cyclists": "cyclists that appeared",
        "cyclists_detected": "cyclists that the driver noticed",
        "traffic_collisions": "collisions between other vehicles",
        "total_reward": "in a dataset generated with a monitor, the sum of its rewards",
    },
    "samples": {name: channel.meaning for name, channel in CHANNELS.items()},
    "glances": {
        "start": "s",
        "end": "s",
        "area": "the gaze area as measured; missing if unknown",
    },
    "objects": {
        **_OBJECT,
        "gap": "m between bumpers, ahead or behind; 0 when alongside",
        "lateral_speed": "m/s, left positive",
        "lane": "lanes to the left of the driver's own; negative to the right",
    },
    "events": {
        "time": "s",
        "kind": "the name of a scenario's trigger, or of something that the driver or the car did",
    },
    "truth": {
        "time": "s",
        "distracted": "the label; in simulation, an episode of a side task is under way",
        "awareness": "0 to 1, how well the driver's beliefs match the objects that matter now",
        "area": "the true gaze area",
        "gaze_yaw": "degrees, the true gaze direction",
        "gaze_pitch": "degrees, the true gaze direction",
        "behaviour": "the gaze model's current behaviour",
        "side_task": "none, phone or cognitive",
        "load": "cognitive load, 0 to 1",
        "hazard": "whether a hazard is under way",
        "stage": "the driver's stage of takeover",
        "hands_on_wheel": "0, 1 or 2",
        "holds_phone": "whether the phone is in the driver's hand",
        "habituation": "0 to 1, how used the driver is to alerts without cause",
        "distance": "m travelled along the road",
        "lateral_position": "m to the left of the centre of the rightmost lane",
        "heading": "degrees from the road's direction, left positive",
        "curvature": "1/m of the road, left positive",
        "lead_gap": "m between bumpers to the nearest object in the car's path; missing if none",
        "believed_lead_gap": "the same, as the driver believes it",
        "ttc": "s, time to collision; missing if over 100 s",
        "estimate": "the output of the monitor in the car, where there was one",
        "action": "in a dataset generated with a monitor, the action that it chose on this step's sensors",
        "reward": "the reward for that action, as an environment gives it; both are missing in a trial's last row",
    },
    "traffic": {
        **_OBJECT,
        "braking": "whether its brake lights are on",
        "indicator": "1 left, -1 right, 0 off",
        "believed_x": "m, where the driver believes it is; missing if the driver does not know of it",
        "believed_y": "m",
        "believed_speed": "m/s",
        "uncertainty": "m, the SD of the believed position",
    },
}

TABLES = tuple(COLUMNS)
HIDDEN_TABLES = ("truth", "traffic")  # labels and hidden state: never an input to a prediction
# The columns of floats that a simulation always fills.
NEVER_MISSING = {"x", "y", "gap", "lateral_speed", "length", "width"} | {
    name for name in CHANNELS if not CHANNELS[name].may_be_missing
}
