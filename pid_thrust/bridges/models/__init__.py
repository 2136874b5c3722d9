"""From SDF, URDF, xacro and PX4 parameters to a vehicle file. `importer` is the way in."""
