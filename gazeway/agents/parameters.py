"""The driver's parameters, each with its standing, and the named populations.

A parameter with a `_spread` beside it is a trait: each driver keeps one log-normal draw about that median, and the
spread is the SD of its logarithm.
"""

from gazeway.core.records import Record
from gazeway.core.settings import assumed, fitted, published

_CONFLICTS = "100-Car rear-end conflicts"
_TAKEOVERS = "takeover times of Goodridge et al."
_DISPERSION = "gaze dispersion of Goodridge et al."
_HAYASHI = "safe takeovers of Hayashi et al. 2021"
_LAMBLE = "Markkula 2014, after Lamble et al. 1999"
_MARKKULA = "Markkula 2014"


class Parameters(Record):
    # Gaze and eye movements
    phone_stay: float = fitted(2.13, "s, the mean phone glance under automation", "collisions with the deer", 0.8, 120)
    scan_interval: float = fitted(4.41, "s on the lane ahead between glances, under automation", _DISPERSION, 0.5, 120)
    scan_interval_spread: float = fitted(1.11, "between drivers", _DISPERSION, high=3)
    scan_width: float = fitted(2.5, "degrees, the SD of fixations across the lane ahead", _DISPERSION, high=12)
    scan_width_spread: float = assumed(0.35, "between drivers", high=2)
    scan_height: float = fitted(2.5, "degrees, their vertical SD", _DISPERSION, high=11)
    scan_height_spread: float = assumed(0.35, "between drivers", high=2)
    fixation_time: float = assumed(0.38, "s, the median fixation", 0.1, 10)
    fixation_time_spread: float = assumed(0.15, "between drivers", high=1)
    blink_interval: float = assumed(4.0, "s between blinks", low=0.5)
    blink_interval_spread: float = assumed(0.4, "between drivers", high=1)
    head_share: float = assumed(0.45, "the share of a gaze shift that the head carries", high=1)
    head_share_spread: float = assumed(0.35, "between drivers", high=2)
    look_delay: float = assumed(0.25, "s from noticing something to the eyes' moving", high=10)
    check_habit: float = fitted(0.49, "the chance of a mirror check before a forced lane change", _HAYASHI, 0, 1)
    check_habit_spread: float = assumed(0.3, "between drivers", high=2)

    # Belief
    periphery: float = assumed(18.0, "degrees over which the weight of what is seen falls by 1/e", low=0.1)
    conspicuity: float = assumed(200.0, "per second and radian of width, the rate of noticing an object looked at")
    position_learning: float = assumed(0.15, "s, the time constant for a position (faster than speed: Lu 2017)", 0.01)
    speed_learning: float = assumed(0.7, "s, the time constant for a speed", low=0.01)
    speed_drift: float = assumed(0.5, "m/s per second by which an unseen object's speed grows uncertain")
    forgetting: float = assumed(20.0, "m of uncertainty at which an object is forgotten")

    # Braking
    expansion_leak: float = published(0.000554, "rad/s of optical expansion that is never noticed", _LAMBLE)
    expansion_threshold: float = published(0.001425, "rad of expansion at which it is noticed", _LAMBLE, low=1e-9)
    looming_leak: float = published(0.0155, "1/s of unexpected inverse tau that is ignored", _MARKKULA)
    looming_decay: float = fitted(1.68, "1/s at which the evidence to brake fades", _CONFLICTS, high=9)
    looming_threshold: float = fitted(0.061, "the evidence at which the driver brakes", _CONFLICTS, low=1e-6)
    looming_threshold_spread: float = assumed(0.3, "between drivers", high=2)
    looming_reset: float = published(0.6, "the share of evidence kept after each adjustment", _MARKKULA, high=1)
    brake_gain: float = fitted(12.3, "m/s² added per 1/s of unexpected inverse tau", _CONFLICTS)
    tolerance: float = fitted(0.834, "m/s² of closing that the driver expects to absorb without braking", _CONFLICTS)
    light_cue: float = fitted(0.25, "1/s of evidence to brake from brake lights", _CONFLICTS)
    light_reach: float = fitted(0.594, "s ahead within which they count in full", _CONFLICTS)
    obstacle_cue: float = assumed(0.5, "1/s of evidence to brake from an obstacle, or from an urgent alert")
    cue_expansion: float = assumed(0.003, "rad/s of evidence to notice from the same cues")
    evidence_noise: float = assumed(0.15, "the SD of each accumulator's noise, in thresholds per √s", high=10)
    foot_time: float = assumed(0.3, "s from the decision to the brake pedal", high=10)
    max_braking: float = fitted(8.49, "m/s², the hardest that a driver brakes", _CONFLICTS, high=9.5)
    max_braking_spread: float = assumed(0.2, "between drivers", high=2)

    # Routine driving
    headway: float = assumed(1.5, "s, the preferred time gap", high=20)
    headway_spread: float = assumed(0.2, "between drivers", high=2)
    haste: float = assumed(1.0, "the preferred speed, as a share of the set speed", high=2)
    haste_spread: float = assumed(0.05, "between drivers", high=1)
    pedal_noise: float = assumed(0.1, "m/s², the SD of the foot's slowly changing error", high=2)
    lane_wander: float = assumed(0.17, "m, the SD of the lane position that feels good enough", high=2)
    lane_wander_spread: float = assumed(0.2, "between drivers", high=2)
    steering_noise: float = assumed(0.06, "m/s² sideways, the SD of the error of each correction", high=5)
    steering_noise_spread: float = assumed(0.25, "between drivers", high=2)
    accepted_ttc: float = assumed(3.5, "s to collision that a believed gap must leave", high=60)
    accepted_ttc_spread: float = assumed(0.25, "between drivers", high=2)
    swerve_share: float = fitted(0.35, "the share of the time left that a forced lane change takes", _HAYASHI, 0.01, 2)
    swerve_share_spread: float = assumed(0.3, "between drivers", high=2)
    overtaking_interval: float = assumed(60.0, "s between thoughts of changing lane in free traffic", low=1)

    # Takeover
    notice_time: float = fitted(0.461, "s from an alert or request to noticing it", _TAKEOVERS, high=60)
    reach_time: float = fitted(0.719, "s to put hands on the wheel and take control", _TAKEOVERS, high=60)
    phone_time: float = assumed(0.5, "s more with a phone in hand (the direction: Zhang et al. 2019)", high=60)
    assess_time: float = assumed(0.6, "s from taking control to planning a manoeuvre", high=60)
    delay_spread: float = fitted(0.389, "the SD of the logarithm of each delay within a driver", _TAKEOVERS, high=2)
    slowness: float = assumed(1.0, "a factor on all of a driver's delays", high=20)
    slowness_spread: float = assumed(0.18, "between drivers", high=2)
    resume_time: float = assumed(15.0, "s of calm after which the driver switches the automation back on")

    # Cognitive load; each effect is at full load
    load_rise: float = assumed(6.0, "s, the time constant with which load builds", low=0.1)
    load_fade: float = assumed(12.0, "s, the time constant with which it fades", low=0.1)
    phone_load: float = assumed(0.4, "the load of the phone task", high=1)
    susceptibility: float = assumed(1.0, "a factor on all effects of load", high=5)
    susceptibility_spread: float = fitted(0.559, "between drivers", _DISPERSION, high=2)
    load_narrowing: float = fitted(0.405, "the share by which fixations close in", _DISPERSION, high=10)
    load_thinning: float = fitted(0.828, "the log factor by which checks away from the lane thin", _DISPERSION, high=10)
    load_blinking: float = assumed(0.3, "the share by which blinks increase (the direction: Liang and Lee 2010)")
    load_steering: float = assumed(0.3, "the share by which steering roughens and lane keeping tightens")
    load_cue: float = fitted(0.462, "the share by which cues weaken", "accelerator release under load")
    load_periphery: float = assumed(0.8, "the share by which peripheral vision weakens (Engström et al. 2017)")

    # Trust and alerts
    trust: float = assumed(0.5, "m/s² of braking that the driver expects of the automation", high=100)
    trust_spread: float = assumed(0.5, "between drivers", high=2)
    habituation: float = assumed(0.01, "how far each alert without cause dulls the driver; 0 turns this off", high=1)
    habituation_time: float = assumed(900.0, "s over which the dulling wears off", low=1)
    past_alerts_per_hour: float = assumed(0.0, "the long-run rate of such alerts before the trial")
    suspension_time: float = assumed(6.0, "s for which a reminder suspends the side task; twice that if urgent")


POPULATIONS: dict[str, dict[str, float]] = {
    "typical": {},
    # Fitted to Victor et al. 2018: 21 of 76 crashed with their eyes on the hazard.
    "high-trust": {"trust": 2.37},
    # Published: the mean glance to a side task under automation, as Schwarz et al. 2023 cite it.
    "heavy-phone": {"phone_stay": 12.6},
    # Assumed: always checks, and is quick to react. A bound, not a measured group.
    "careful": {"check_habit": 1.0, "check_habit_spread": 0.0, "trust": 0.2, "phone_stay": 1.2},
}
