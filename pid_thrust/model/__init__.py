"""What a vehicle file implies: gains, motion limits and the like, in one immutable record."""
