"""`grade adopt --notebook`: make an assignment of nbgrader's source notebooks."""
