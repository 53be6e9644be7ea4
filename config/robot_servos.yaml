# An example of an arm of serial servos, built like the shipped one. Add the mocap_source section
# of teleop.yaml, and find each servo's zero and sign as docs/robots.md describes.
version: 1

bridge:
  robot:
    max_velocity: 3.0  # What the servos manage under load, rad/s.
    limits:            # Within the one turn that a servo has, and what the build allows.
      shoulder_flexion: {range: [-1.0, 3.0]}
      shoulder_abduction: {range: [-0.5, 2.5]}
      shoulder_rotation: {range: [-1.6, 1.6]}
      elbow_flexion: {range: [0.0, 2.6]}
      forearm_pronation: {range: [-1.6, 1.8]}
      wrist_flexion: {range: [-1.3, 1.3]}
      wrist_deviation: {range: [-0.7, 0.7]}

servo_driver:
  port: /dev/ttyUSB0
  bus: dynamixel       # Or feetech.
  baud: 1000000
  servos:              # `zero` is the servo's position, in counts, when the joint is at 0.
    shoulder_flexion: {id: 1, zero: 1024}
    shoulder_abduction: {id: 2, zero: 2048, sign: -1}
    shoulder_rotation: {id: 3, zero: 2048}
    elbow_flexion: {id: 4, zero: 1024}
    forearm_pronation: {id: 5, zero: 2048}
    wrist_flexion: {id: 6, zero: 2048}
    wrist_deviation: {id: 7, zero: 2048, gear_ratio: 2.0}
