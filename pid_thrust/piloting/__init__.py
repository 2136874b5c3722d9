"""From a gamepad or a keyboard to sticks and requests."""
