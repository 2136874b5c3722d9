"""The stage that turns a setpoint into a reference: where to be now, with feed-forward."""
