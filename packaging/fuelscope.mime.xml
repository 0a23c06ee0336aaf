<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fuelscope-project">
    <comment>Fuelscope project</comment>
    <sub-class-of type="application/json"/>
    <icon name="fuelscope"/>
    <glob pattern="*.fuelscope"/>
  </mime-type>
  <mime-type type="text/x-ptx">
    <comment>PTX assembly</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.ptx"/>
  </mime-type>
  <mime-type type="text/x-cuda">
    <comment>CUDA C++ source</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
  </mime-type>
</mime-info>
