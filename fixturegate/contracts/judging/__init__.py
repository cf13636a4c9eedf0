"""Judges for a live answer: the team's own, or the ready one, each tried on its golden set."""
