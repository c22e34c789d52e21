"""Estimates with intervals, from predictions and a sample of labels."""
