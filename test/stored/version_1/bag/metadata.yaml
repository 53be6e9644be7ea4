rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    bionic_arm_transfer_format: '1'
  duration:
    nanoseconds: 589999872
  files:
  - duration:
      nanoseconds: 589999872
    message_count: 61
    path: bag_0.db3
    starting_time:
      nanoseconds_since_epoch: 1800000002002000128
  message_count: 61
  relative_file_paths:
  - bag_0.db3
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1800000002002000128
  storage_identifier: sqlite3
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /recorded/angles/setup
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 60
    topic_metadata:
      name: /mocap/markers
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/PointCloud2
      type_description_hash: RIHS01_9198cabf7da3796ae6fe19c4cb3bdd3525492988c70522628af5daa124bae2b5
  version: 8
