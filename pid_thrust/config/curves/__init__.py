"""From a force to the command that gives it, and what it draws."""
