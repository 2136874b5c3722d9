"""Whether the vehicle may be flown, and what it does when it may not."""
