"""Variants of an assignment: how they are drawn, made, dealt and told apart."""
