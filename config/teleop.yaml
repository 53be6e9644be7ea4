# A starting point for `bionic-arm teleop --config`. `bionic-arm doctor --write-config` drafts one
# from what it sees, and docs/interfaces.md lists every setting.
version: 1

mocap_source:
  host: 127.0.0.1   # The capture computer's own address.
  unit: m           # m, cm or mm, as set in the capture software.
  up: z
  markers:          # Role: the VRPN sender, or 'Sender:3' for its sensor 3.
    Hip: Arm_Hip
    Shoulder: Arm_Shoulder
    Elbow: Arm_Elbow
    Wrist: Arm_Wrist
    Palm1: Arm_Palm1  # On the thumb's side.
    Palm2: Arm_Palm2
    Palm3: Arm_Palm3
    # These two are optional. Without them, turning the body moves the arm.
    Sternum: Arm_Sternum
    OtherShoulder: Arm_OtherShoulder

angles:
  side: right

bridge:
  controller: arm_controller
  speed: 0.1        # 0.5 rad/s and 250 mm/s. Raise it while running, once the arm does as it should.
  simulated: false  # With true, your markers drive the simulated arm.
