"""Who may fly the vehicle, how, and what it does when nobody can."""
