"""Compare what a program printed with what it should have printed."""
