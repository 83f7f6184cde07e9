"""Statements in, behaviour records out."""
