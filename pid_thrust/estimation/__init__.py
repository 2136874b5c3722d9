"""What the sensors say of the vehicle: its state in our conventions, and ground contact."""
