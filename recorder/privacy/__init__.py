"""Exclusions, masking, and the gate that everything passes before it is stored."""
