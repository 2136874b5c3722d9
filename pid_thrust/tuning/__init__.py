"""What a layout can do, what a log says of its vehicle, and gains for it."""
