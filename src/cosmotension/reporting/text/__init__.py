"""Formatting of the numbers and sentences that verdicts share."""
