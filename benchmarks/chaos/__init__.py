"""The parts of the fault benchmark: the processes, the traffic, and the audit of what was stored."""
