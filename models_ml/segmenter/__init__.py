"""Cuts an action list into labelled segments, by rules or by a trained CRF. Needs no Django."""
