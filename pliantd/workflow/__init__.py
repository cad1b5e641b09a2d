"""Pure rules of the loop: observe (calendars to gestures) and decide (gestures to actions)."""
