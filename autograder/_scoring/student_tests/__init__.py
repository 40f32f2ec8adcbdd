"""The part in which students write tests, and earn marks for the faults that they catch."""
