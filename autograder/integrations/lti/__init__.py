"""LTI 1.3 Advantage, as a tool speaks it: launches, class lists and scores."""
