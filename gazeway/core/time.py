"""The simulation's two rates: sensors sample every tick, and decisions are made every step."""

SAMPLE_RATE = 60  # Hz
SAMPLES_PER_STEP = 6
STEP_RATE = SAMPLE_RATE // SAMPLES_PER_STEP  # Hz
TICK = 1 / SAMPLE_RATE  # s
STEP = 1 / STEP_RATE  # s
