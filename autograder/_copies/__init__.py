"""Find submissions that are copies of each other. This has no say in any mark."""
