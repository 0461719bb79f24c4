"""The driver's parameters, each with its standing, and the named populations.

A parameter with a `_spread` beside it is a trait: each driver keeps one log-normal draw about that median, and the
spread is the SD of its logarithm. `within` is the plausible range of an assumed parameter; see `draw_assumed`.
"""

from gazeway.core.records import Record
from gazeway.core.settings import assumed, fitted, published

_CONFLICTS = "100-Car rear-end conflicts"
_TAKEOVERS = "takeover times of Goodridge et al."
_DISPERSION = "gaze dispersion of Goodridge et al."
_HAYASHI = "safe takeovers of Hayashi et al. 2021"
_LAMBLE = "Markkula 2014, after Lamble et al. 1999"
_MARKKULA = "Markkula 2014"
_DRIFT = "takeovers from a silent drift, Mole et al. 2020"
_BRAKING = "braking after a takeover, Goodridge et al."
_SIM1 = "steering and speed of Taamneh et al. 2017"
_MORANDO = "time-sharing of Morando et al. 2019"
_WATERLOO = "typing in the Waterloo trials"


class Parameters(Record):
    # Gaze and eye movements
    phone_stay: float = fitted(2.13, "s, the mean phone glance under automation", _WATERLOO, 0.8, 120)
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
    look_delay: float = assumed(0.25, "s from noticing something to the eyes' moving", high=10, within=(0.18, 0.4))
    shortest_fixation: float = assumed(0.45, "the shortest fixation, as a share of the median", high=1)
    object_fixations: float = assumed(0.4, "the share of fixations on a vehicle, where the area holds one", high=1)
    area_scatter: float = assumed(0.2, "the SD of fixations away from the lane, in half-widths of their area", high=1)
    blink_time: float = assumed(0.15, "s, the mean blink", 0.02, 10)
    head_lag: float = assumed(0.15, "s by which the head trails the eyes", 0.02, 10)
    threat_look: float = assumed(
        1.0, "s for which a threat, a request or taking control holds the eyes on the road", within=(0.6, 2)
    )

    # The phone task while steering
    task_time: float = fitted(6.2, "s, the median time after which an episode's last glance ends", _MORANDO, 0.1)
    task_time_variation: float = assumed(0.6, "the SD of its logarithm, and of a pause's", high=2, within=(0.3, 0.9))
    task_pause: float = assumed(5.0, "s, the median pause between two episodes", within=(2, 20))
    absorption_variation: float = assumed(0.7, "the SD between drivers of the log glance that the task asks", high=2)
    occlusion_time: float = fitted(1.02, "s for which driving on a free road lets the eyes be away", _MORANDO, 0.1)
    occlusion_time_spread: float = assumed(0.2, "between drivers", high=2, within=(0.1, 0.3))
    road_time: float = fitted(1.37, "s, the median look at a free road between two such glances", _MORANDO, 0.1)
    road_time_spread: float = assumed(0.3, "between drivers", high=2, within=(0.15, 0.45))
    glance_variation: float = fitted(0.5, "the SD of the logarithm of both within a driver", _MORANDO, high=2)
    cruise_relief: float = fitted(1.1, "the factor by which cruise control eases the demand of driving", _MORANDO, 0.1)
    relaxed_headway: float = assumed(2.5, "s of time gap below which a lead adds to it", low=0.1, within=(1.8, 3.5))
    close_following: float = assumed(0.8, "the share that it adds at no gap", within=(0.3, 1.5))
    settled_offset: float = assumed(0.4, "m off the aim within which the driver looks away", 0.01, within=(0.3, 0.6))

    # Belief
    periphery: float = assumed(
        18.0, "degrees over which the weight of what is seen falls by 1/e", low=0.1, within=(12, 25)
    )
    conspicuity: float = assumed(200.0, "per second and radian of width, the rate of noticing an object looked at")
    position_learning: float = assumed(0.15, "s, the time constant for a position (faster than speed: Lu 2017)", 0.01)
    speed_learning: float = assumed(0.7, "s, the time constant for a speed", low=0.01)
    speed_drift: float = assumed(0.5, "m/s per second by which an unseen object's speed grows uncertain")
    first_speed_sd: float = assumed(4.0, "m/s, the uncertainty of a speed at first sight")
    plain_within: float = assumed(15.0, "m within which a first sight shows more and more of the speed", low=0.1)
    sizing_up_within: float = assumed(6.0, "s ahead within which something new in the lane holds the eyes")
    forgetting: float = assumed(20.0, "m of uncertainty at which an object is forgotten")
    failed_looks: float = assumed(0.02, "the share of looks that take nothing in", high=1, within=(0.005, 0.04))
    acceleration_learning: float = assumed(3.0, "how many times faster a change of speed is learnt than a speed")
    acceleration_memory: float = assumed(1.0, "s for which an unseen change of speed is taken to last", low=0.1)
    plain_expansion: float = assumed(0.005, "rad/s of expansion that add 1/s to the rate of learning a speed", 1e-6)
    beside_weight: float = assumed(0.15, "how well a car alongside is seen while looking ahead", high=1)
    rear_mirror_weight: float = assumed(0.3, "how well the rear mirror shows the lanes on either side", high=1)

    # Noticing that the object ahead closes in
    expansion_leak: float = published(0.000554, "rad/s of optical expansion that is never noticed", _LAMBLE)
    expansion_threshold: float = published(0.001425, "rad of expansion at which it is noticed", _LAMBLE, low=1e-9)
    distance_threshold: float = assumed(0.12, "the share by which a far object's distance changes until noticed", 1e-3)
    distance_leak: float = assumed(0.02, "the share per second of that change which is never noticed")
    cue_expansion: float = assumed(
        0.003, "rad/s of evidence to notice from brake lights, or from an urgent alert", within=(0.001, 0.008)
    )
    cue_reach: float = assumed(4.0, "s ahead within which such a cue counts in full")
    evidence_noise: float = assumed(0.15, "the SD of each accumulator's noise, in thresholds per √s", high=10)

    # Conflicts
    anticipation: float = fitted(3.98, "s for which a lead's braking is expected to go on", _CONFLICTS, high=60)
    anticipation_spread: float = assumed(0.5, "between drivers", high=2)
    cut_in_anticipation: float = assumed(3.5, "s of another's sideways motion that the driver reckons with", high=10)
    side_margin: float = assumed(0.3, "m that the driver wants beside the car", high=2)
    shy_distance: float = assumed(0.8, "m more that the driver leaves in passing, where the lane allows", high=2)
    passing_clearance: float = assumed(0.04, "m of clearance that the driver needs for each m/s of passing", 1e-3, 1)
    cornering: float = assumed(3.0, "m/s² sideways for which the driver slows before a bend", low=0.1)
    standing_gap: float = assumed(3.5, "m left to a standing lead", high=50)
    merging_gap: float = assumed(10.0, "m left to one that the driver waits to go round", high=100)
    closest_headway: float = assumed(0.5, "s of time gap that braking is to leave", high=10)
    pedal_lead: float = assumed(0.3, "s that the driver allows for the brakes to bite", high=5)
    alarming_deceleration: float = assumed(1.0, "m/s² of required braking that hold the eyes and stop a side task")
    alarming_looming: float = assumed(0.15, "1/s of inverse tau that do the same")
    evident_braking: float = assumed(0.6, "m/s² from which the driver follows a lead's braking as a conflict")
    concern_within: float = assumed(30.0, "s to collision within which they do")
    blocking_speed: float = assumed(0.35, "the share of the wanted speed below which a lead blocks the lane", high=1)
    swerve_threshold: float = fitted(6.95, "m/s² of required braking from which the driver also swerves", _BRAKING)
    blind_swerve: float = assumed(2.0, "the factor on that without a recent look", low=1, within=(1.2, 3))
    swerve_threshold_spread: float = assumed(0.35, "between drivers", high=2)

    # Braking
    comfortable_braking: float = assumed(2.2, "m/s² at which the driver likes to brake", 0.1, 10)
    comfortable_braking_spread: float = fitted(0.446, "between drivers", _CONFLICTS, high=2)
    max_braking: float = assumed(8.5, "m/s², the hardest that a driver brakes unless more is needed", high=10)
    max_braking_spread: float = assumed(0.2, "between drivers", high=2)
    overbraking: float = assumed(1.6, "the most by which a driver in the loop brakes harder than required", 1, 20)
    lead_matching: float = assumed(1.0, "the share of a close lead's braking that the driver matches", high=2)
    emergency: float = assumed(5.5, "m/s² of required braking from which the evidence to brake comes faster")
    alarm_gain: float = assumed(10.0, "how many times each m/s² beyond that counts as missing braking")
    braking_reserve: float = fitted(1.05, "the factor on required braking that overrides that limit", _BRAKING, 0, 10)
    takeover_overreaction: float = fitted(0.359, "the share by which braking is harder just after a takeover", _BRAKING)
    tolerance: float = fitted(0.267, "m/s² of braking that the driver lets go before touching the pedal", _CONFLICTS)
    tolerance_spread: float = fitted(0.637, "between drivers", _CONFLICTS, high=2)
    brake_gain: float = assumed(12.3, "m/s² of missing braking for each 1/s of evidence", low=0.01)
    looming_leak: float = published(0.0155, "1/s of evidence to brake that is ignored", _MARKKULA)
    looming_decay: float = fitted(0.336, "1/s at which that evidence fades, off the brake", _CONFLICTS, high=9)
    looming_threshold: float = fitted(0.148, "the evidence at which the driver brakes", _CONFLICTS, low=1e-6)
    looming_threshold_spread: float = fitted(1.73, "between drivers", _CONFLICTS, high=2)
    slowest_braker: float = assumed(0.8, "SDs above its median that nobody's threshold exceeds", high=10)
    surprise_time: float = assumed(5.0, "s of following a conflict in which that threshold falls by 1/e", low=0.1)
    light_touch: float = assumed(6.0, "m/s² below which that time shrinks with the braking needed", low=0.1)
    looming_reset: float = published(0.6, "the share of evidence kept after each adjustment", _MARKKULA, high=1)
    light_cue: float = fitted(0.0918, "1/s of evidence to brake from brake lights", _CONFLICTS)
    light_reach: float = assumed(0.6, "s ahead within which they count in full")
    obstacle_cue: float = assumed(
        0.5, "1/s of evidence to brake from an urgent alert, with something ahead", within=(0.15, 1)
    )
    cut_in_cue: float = assumed(0.5, "1/s of evidence to brake from a lead that is moving into the lane")
    crawling_speed: float = assumed(6.0, "m/s below which the foot is always ready to brake")
    brake_release: float = assumed(0.6, "s, the time constant with which needless braking is let go", low=0.1)

    # The foot
    foot_time: float = assumed(0.3, "s from the decision to the brake pedal", high=10)
    throttle_lag: float = assumed(0.35, "s, the time constant of the foot on the accelerator", 0.02, 10)
    brake_lag: float = assumed(0.15, "s, the same on the brake", 0.02, 10)
    smallest_adjustment: float = assumed(0.06, "m/s² of error below which the foot rests on the accelerator")
    pedal_noise: float = assumed(0.03, "m/s², the SD of its slowly changing error there", high=2)
    pedal_noise_time: float = assumed(8.0, "s over which that error changes", low=0.2)
    brake_noise: float = assumed(0.06, "the SD of the force on the brake, as a share", high=0.25)
    brake_noise_time: float = assumed(0.6, "s over which that error changes", low=0.2)

    # Routine driving
    headway: float = assumed(1.5, "s, the preferred time gap", high=20)
    headway_spread: float = assumed(0.2, "between drivers", high=2)
    haste: float = assumed(1.0, "the preferred speed, as a share of the set speed", high=2)
    haste_spread: float = assumed(0.05, "between drivers", high=1)
    speed_wander: float = fitted(0.028, "the SD of the share by which speed is misjudged", _SIM1, high=0.25)
    speed_wander_spread: float = fitted(0.55, "between drivers", _SIM1, high=2)
    speed_wander_time: float = assumed(50.0, "s over which that error changes", low=2)
    speed_correlation: float = fitted(0.35, "of that trait with the steering noise", _SIM1, high=1)
    phone_neglect: float = fitted(0.5, "the share by which the phone task adds to that error", _SIM1)
    phone_slowing: float = fitted(0.034, "the share by which a driver slows for the phone task", _SIM1, high=0.25)
    acceleration: float = assumed(1.5, "m/s² with which the driver speeds up from a standstill", 0.1, 3)
    blind_acceleration: float = assumed(0.5, "m/s², the most with the eyes off the road", high=3)
    opening_time: float = assumed(10.0, "s for which the driver is content to wait while a short gap opens", high=60)
    falling_back: float = assumed(1.0, "m/s², the most braking that a short time gap alone calls for")

    # Steering
    lane_wander: float = fitted(0.11, "m, the SD of the lane position that feels good enough", _SIM1, high=2)
    lane_wander_spread: float = fitted(0.5, "between drivers", _SIM1, high=2)
    lane_correlation: float = fitted(0.1, "of that trait with the steering noise", _SIM1, high=1)
    wander_time: float = assumed(25.0, "s over which that position changes", low=0.2)
    steering_noise: float = fitted(0.054, "m/s² sideways, the SD of the error of each correction", _SIM1, high=5)
    steering_noise_spread: float = fitted(0.7, "between drivers", _SIM1, high=2)
    form_variation: float = fitted(0.45, "the SD of its logarithm as a driver's form comes and goes", _SIM1, high=2)
    form_time: float = assumed(200.0, "s over which that form changes", low=2)
    one_hand_noise: float = fitted(2.6, "the share by which a hand off the wheel adds to that error", _SIM1)
    clumsiness: float = assumed(1.0, "a factor on all that a side task adds to that error, and on catching up")
    clumsiness_spread: float = fitted(1.4, "between drivers", _SIM1, high=2)
    slip_memory: float = fitted(0.7, "the correlation of one correction's error with the next", _SIM1, high=0.99)
    worst_steering_noise: float = assumed(0.9, "m/s², the SD that nobody's error exceeds")
    slip_kept: float = fitted(0.6, "the share of the last error that stays with the eyes off the road", _SIM1, high=1)
    steering_gain: float = fitted(1.17, "what the preview is divided by in the lane", _SIM1, 0.1, 10)
    steering_gain_spread: float = fitted(0.22, "between drivers", _SIM1, high=2)
    heading_neglect: float = fitted(0.7, "the share of a slight heading that goes unseen", _SIM1, high=0.9)
    slight_drift: float = assumed(0.3, "m/s sideways up to which a heading is slight")
    catching_up: float = fitted(0.3, "the share by which each second on the phone then shortens the preview", _SIM1)
    hurry_time: float = assumed(1.5, "s over which that wears off", low=0.1)
    shortest_preview: float = assumed(1.0, "s, the shortest preview in the lane", 0.3, 20)
    motor_noise: float = assumed(0.1, "a further error, as a share of the correction", high=1)
    correction_threshold: float = fitted(0.008, "m/s of accumulated sideways error that prompt a correction", _SIM1)
    correction_time: float = assumed(0.4, "s over which the last one is let go with the eyes off the road", low=0.1)
    near_point: float = assumed(10.0, "m to the near point", low=1)
    near_gain: float = assumed(0.1, "1/s of yaw rate per radian to the near point", high=10)
    far_gain: float = assumed(4.2, "the same for the far point, times its preview in seconds", high=20)
    calm_preview: float = assumed(3.0, "s to the far point", 0.5, 20)
    quickest_preview: float = assumed(0.8, "s to it in the sharpest swerve", 0.3, 20)
    hardest_swerve: float = assumed(6.0, "m/s² sideways, the most that the driver steers for")
    calm_yaw_rate: float = assumed(0.4, "rad/s, the fastest turn outside an emergency", low=0.01)
    arm_lag: float = assumed(0.12, "s, the time constant of the arms", 0.02, 10)
    felt_drift: float = assumed(0.65, "m off the aim that peripheral vision or the lane markings betray", low=0.01)

    # Changing lane
    overtaking_interval: float = assumed(60.0, "s between thoughts of changing lane in free traffic", low=1)
    overtaking_gain: float = assumed(2.0, "m/s that another lane must be faster by")
    patience: float = assumed(
        6.0, "s spent waiting for a gap that is not needed, or for the automation to leave a blocked lane"
    )
    check_habit: float = fitted(
        0.621, "the chance of a mirror check when hurried just after a takeover", _HAYASHI, 0, 1
    )
    check_habit_spread: float = assumed(0.3, "between drivers", high=2)
    hurried_within: float = assumed(10.0, "s to collision below which a driver feels hurried; fully so at half")
    unhurried_speed: float = assumed(0.3, "the share of the wanted speed at which no hurry is left", 0.01, 1)
    watchful_hurry: float = assumed(0.3, "the share of that hurry felt without a side task", high=1)
    committed_braking: float = assumed(9.0, "m/s² from which a driver relies on the brakes, and is not hurried")
    calm_lapses: float = assumed(0.01, "the share of such lapses that remain otherwise", high=1)
    rear_mirror_first: float = assumed(0.3, "the share of hurried checks that begin with the rear mirror", high=1)
    check_time: float = assumed(0.6, "s, the median look into a mirror or over the shoulder", 0.1, 10)
    check_time_variation: float = assumed(0.3, "the SD of its logarithm", high=2)
    merging_check: float = assumed(3.0, "how many times as long a mirror check takes from a standstill", 1, 20)
    mirror_memory: float = assumed(3.0, "s for which a look into the mirror counts as a check")
    lane_memory: float = assumed(8.0, "s for which it makes a driver readier to swerve", within=(4, 20))
    glance_within: float = assumed(2.0, "s to collision below which a swerving driver does not look at all")
    check_interval: float = assumed(0.8, "s on the road between two checks", 0.1, 60)
    accepted_ttc: float = assumed(3.5, "s to collision that a believed gap must leave", high=60)
    accepted_ttc_spread: float = assumed(0.25, "between drivers", high=2)
    impatience_time: float = assumed(15.0, "s of waiting for a gap in which that time halves", low=1)
    accepted_headway: float = assumed(0.3, "s of time gap that it must leave besides", high=10)
    imposed_braking: float = assumed(2.5, "m/s² that the driver is willing to force on a follower", 0.1, 10)
    abort_share: float = assumed(0.3, "the share of an acceptable gap below which a driver turns back", high=1)
    swerve_share: float = fitted(0.224, "the share of the time left that a forced lane change takes", _HAYASHI, 0.01, 2)
    calm_swerve: float = assumed(2.2, "the factor on that for a driver who is in no hurry", 1, 10)
    swerve_share_spread: float = assumed(0.3, "between drivers", high=2)

    # Takeover
    notice_time: float = fitted(0.392, "s from an alert or request to noticing it", _TAKEOVERS, high=60)
    reach_time: float = fitted(0.95, "s to put hands on the wheel and take control", _TAKEOVERS, high=60)
    phone_time: float = assumed(
        0.5, "s more with a phone in hand (the direction: Zhang et al. 2019)", high=60, within=(0.2, 1.3)
    )
    assess_time: float = assumed(0.6, "s from taking control to planning a manoeuvre", high=60, within=(0.3, 1.2))
    delay_spread: float = fitted(0.33, "the SD of the logarithm of each delay within a driver", _TAKEOVERS, high=2)
    slowness: float = assumed(1.0, "a factor on all of a driver's delays", high=20)
    slowness_spread: float = fitted(0.282, "between drivers", _TAKEOVERS, high=2)
    pressing_headway: float = assumed(2.5, "s of clear road below which nobody lingers over a takeover")
    ample_headway: float = assumed(12.0, "s of clear road beyond which more makes no difference", high=100)
    lingering: float = fitted(0.0566, "the share by which each second between them slows it", "Zhang et al. 2019")
    takeover_haste: float = assumed(0.2, "the share by which 1/s of inverse tau quickens it", within=(0, 0.5))
    reorienting_time: float = assumed(
        6.0, "s after taking control in which the driver is not yet back in the loop", within=(3, 12)
    )
    request_suspension: float = assumed(5.0, "s for which a request puts the side task aside", within=(3, 10))
    drift_leak: float = fitted(0.124, "1/s of inverse time to the lane line that are ignored", _DRIFT)
    drift_anticipation: float = assumed(0.5, "s for which a growing drift is expected to go on growing", high=5)
    drift_threshold: float = fitted(0.00718, "the evidence of a drift at which the driver takes over", _DRIFT, low=1e-6)
    resume_time: float = assumed(
        15.0, "s of calm after which the driver switches the automation back on", within=(8, 40)
    )

    # Cognitive load; each effect is at full load
    load_rise: float = assumed(6.0, "s, the time constant with which load builds", low=0.1, within=(2, 12))
    load_fade: float = assumed(12.0, "s, the time constant with which it fades", low=0.1, within=(5, 25))
    phone_load: float = assumed(0.4, "the load of the phone task", high=1, within=(0.2, 0.7))
    susceptibility: float = assumed(1.0, "a factor on all effects of load", high=5)
    susceptibility_spread: float = fitted(0.559, "between drivers", _DISPERSION, high=2)
    load_narrowing: float = fitted(0.405, "the share by which fixations close in", _DISPERSION, high=10)
    load_thinning: float = fitted(0.828, "the log factor by which checks away from the lane thin", _DISPERSION, high=10)
    load_blinking: float = assumed(0.3, "the share by which blinks increase (the direction: Liang and Lee 2010)")
    load_steering: float = fitted(0.17, "the share by which corrections come sooner and sharper", _SIM1)
    load_roughness: float = fitted(0.25, "the share by which their error grows", _SIM1)
    load_tightening: float = fitted(0.3, "the share by which the place in the lane is held tighter", _SIM1)
    load_neglect: float = fitted(0.9, "the share by which speed is misjudged more", _SIM1)
    load_speeding: float = fitted(0.009, "the share by which speed is underrated", _SIM1, high=0.1)
    load_failed_looks: float = assumed(0.1, "the further share of looks that fail", high=1, within=(0.03, 0.25))
    load_cue: float = fitted(0.458, "the share by which cues weaken", "accelerator release under load")
    load_periphery: float = assumed(
        0.8, "the share by which peripheral vision weakens (Engström et al. 2017)", within=(0.3, 1.5)
    )

    # Trust and alerts
    look_up_time: float = fitted(0.46, "s from an alert until a driver on the phone looks up", _WATERLOO, high=60)
    look_up_variation: float = fitted(0.85, "the SD of its logarithm within a driver", _WATERLOO, high=2)
    trust: float = assumed(
        0.5, "m/s² of braking that the driver expects of the automation", high=100, within=(0.2, 2.4)
    )
    trust_limit: float = assumed(0.8, "s to collision below which nobody leaves the braking to it", low=0.01)
    trust_spread: float = assumed(0.5, "between drivers", high=2, within=(0.3, 0.8))
    habituation: float = assumed(
        0.01, "how much each alert without cause adds to the habituation to alerts", high=1, within=(0, 0.03)
    )
    habituation_time: float = assumed(900.0, "s over which the habituation wears off", low=1, within=(300, 3600))
    learners: float = assumed(0.5, "the share of drivers whom habit makes quicker, not deaf", high=1, within=(0, 1))
    learnt_haste: float = assumed(1.0, "the share by which full habituation quickens them", within=(0.3, 2))
    past_alerts_per_hour: float = assumed(0.0, "the long-run rate of such alerts before the trial")
    suspension_time: float = assumed(
        6.0, "s for which a reminder suspends the side task; twice that if urgent", within=(2, 15)
    )
    habituated_delay: float = assumed(
        2.0, "the share by which full habituation slows the answer to an alert", within=(0, 3)
    )
    reminded_look: float = assumed(1.5, "s for which an alert holds the eyes on the road", within=(0.8, 3))
    same_alert: float = assumed(2.0, "s within which alerts are heeded or ignored together")
    primed_time: float = assumed(2.5, "s for which an urgent alert is a cue to brake", within=(1.5, 4))


POPULATIONS: dict[str, dict[str, float]] = {
    "typical": {},
    # Fitted to Victor et al. 2018: 21 of 76 crashed with their eyes on the hazard.
    "high-trust": {"trust": 12.0},
    # Published: the mean glance to a side task under automation, as Schwarz et al. 2023 cite it.
    "heavy-phone": {"phone_stay": 12.6},
    # Assumed: always checks, and is quick to react. A bound, not a measured group.
    "careful": {"check_habit": 1.0, "check_habit_spread": 0.0, "trust": 0.2, "phone_stay": 1.2},
}
