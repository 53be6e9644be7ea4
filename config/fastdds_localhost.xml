<?xml version="1.0" encoding="UTF-8"?>
<!-- What ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST does, but on loopback UDP alone: see nodes/transport.py. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>2000000</receiveBufferSize>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="localhost" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports><transport_id>loopback</transport_id></userTransports>
      <builtin>
        <!-- On a busy computer a new node misses the answers to its greeting, and learns of the
             others only from their next announcements. Those come often while a graph starts. -->
        <discovery_config>
          <initialAnnouncements>
            <count>50</count>
            <period><nanosec>200000000</nanosec></period>
          </initialAnnouncements>
          <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
        </discovery_config>
        <!-- Naming a unicast locator turns the default multicast one off. -->
        <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
