"""Joint and marker names, in the order that every array uses."""

JOINTS = (
    "shoulder_flexion",
    "shoulder_abduction",
    "shoulder_rotation",
    "elbow_flexion",
    "forearm_pronation",
    "wrist_flexion",
    "wrist_deviation",
)

# The paper's seven markers, then the two optional ones that give the trunk's frame.
# The palm markers run from the thumb's side to the little finger's.
ROLES = (
    "Hip",
    "Shoulder",
    "Elbow",
    "Wrist",
    "Palm1",
    "Palm2",
    "Palm3",
    "Sternum",
    "OtherShoulder",
)
HIP, SHOULDER, ELBOW, WRIST, PALM1, PALM2, PALM3, STERNUM, OTHER_SHOULDER = range(len(ROLES))

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001}
