<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.fuelscope.Fuelscope</id>
  <name>Fuelscope</name>
  <summary>Meter, run, tune and audit GPU kernels</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Fuelscope gives every basic block of a PTX module a fuel cost and a signature, and inserts probes that add them
      up at run time. It shows the original and the instrumented code side by side, runs kernels on a GPU or replays
      them on the CPU, sweeps their parameters, and checks metered files from others.
    </p>
  </description>
  <launchable type="desktop-id">fuelscope.desktop</launchable>
  <provides>
    <binary>fuelscope</binary>
    <binary>fuelscope-cli</binary>
    <mediatype>application/x-fuelscope-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.1" date="2026-12-30"/>
    <release version="0.2.0" date="2026-12-29"/>
    <release version="0.1.0" date="2026-12-29"/>
  </releases>
</component>
