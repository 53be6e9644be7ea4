version: 1
mocap_source:
  unit: mm
  markers:
    Elbow: Arm_Marker3
bridge:
  collision:
    boxes:
      shelf:
        center:
        - 0.5
        - 0.0
        - 1.0
        size:
        - 0.2
        - 1.0
        - 0.1
        yaw: 0.0
  speed: 0.25
